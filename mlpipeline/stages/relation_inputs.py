"""What both relation stages read: the concepts, their passages and the known triples."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from kg.graph.members import Member, summarise
from kg.relations.matching import Listed, Matcher
from kg.text.keys import term_key
from mlpipeline.artifacts import Report
from mlpipeline.config import RelationSettings
from mlpipeline.relations.bags import Corpus, Known
from mlpipeline.relations.model import Encode
from mlpipeline.relations.outputs import Outputs, Types
from mlpipeline.relations.passages import Mention, Passage, find_passages
from mlpipeline.stages import Context, tables
from mlpipeline.synonyms.encoder import Encoder


def grouped_terms(context: Context) -> pl.DataFrame:
    """Those that are in a concept, each with its `row` and its `group`."""
    terms = context.read("discovery", "terms").with_columns(context.read("grouping", "groups"))
    return terms.with_row_index("row").filter(pl.col("origin") != "ambiguous")


class Concepts(NamedTuple):
    """Those that are mentioned."""

    types: dict[int, Types]
    names: dict[int, str]
    group_of: dict[int, int]  # by a term's row

    @classmethod
    def among(cls, terms: pl.DataFrame) -> Concepts:
        mentioned = terms.filter(pl.col("count").sum().over("group") > 0)
        members: dict[int, list[Member]] = defaultdict(list)
        for term in mentioned.iter_rows(named=True):
            member = Member(term["row"], term["text"], term["group"], term["origin"], term["count"])
            member.type_votes = json.loads(term["type_votes"])
            member.listed_types = json.loads(term["listed_types"])
            members[term["group"]].append(member)
        return cls(
            {group: tuple(summarise(own).types) for group, own in members.items()},
            {group: min(term_key(member.text) for member in own) for group, own in members.items()},
            dict(mentioned.select("row", "group").iter_rows()),
        )

    def corpus(self, context: Context) -> Corpus:
        """Of a shard's or a sample's documents."""
        texts = dict(context.read("documents").select("id", "text").iter_rows())
        corpus = Corpus(texts, self.types, self.names)
        for term, document, spans in context.read("discovery", "occurrences").iter_rows():
            if term in self.group_of:
                own = corpus.mentions.setdefault(document, [])
                own += [Mention._make([*span, self.group_of[term], term]) for span in spans]
        return corpus


def passages_in(
    context: Context, corpus: Corpus, outputs: Outputs, settings: RelationSettings
) -> Iterator[Passage]:
    documents = context.scan("documents").select("id", "title_length").collect()
    for done, (pk, title_length) in enumerate(documents.iter_rows()):
        context.progress(done, len(documents))
        text, mentions = corpus.texts[pk], corpus.mentions.get(pk, ())
        found = find_passages(pk, text, title_length, mentions, corpus.types, outputs, settings)
        corpus.passages[pk] = list(found)
        yield from corpus.passages[pk]


def known_triples(context: Context, terms: pl.DataFrame) -> tuple[list[Known], Report]:
    listed = terms.select("row", "text", "sense", "codes", "is_heading").iter_rows()
    matcher, triples = Matcher(map(Listed._make, listed)), context.read("triples")
    group_of = dict(terms.select("row", "group").iter_rows())
    imported = [
        (matcher.match(*row[:2]), row[2], matcher.match(*row[3:]), True, False)
        for row in triples.iter_rows()
    ]
    decided = [
        (matcher.term(*row[:2]), row[2], matcher.term(*row[3:5]), row[5], True)
        for row in context.read("relation_decisions").iter_rows()
    ]
    known = [
        Known(group_of[head], relation, group_of[tail], *rest)
        for head, relation, tail, *rest in imported + decided
        if head is not None and tail is not None
    ]
    matched = sum(not each.is_decided for each in known)
    return known, {"triples matched": matched, "unmatched": len(triples) - matched}


def term_encoder(context: Context) -> Encode:
    return Encoder(context.inputs["encoder"].folder / tables.MODEL_FOLDER).encode
