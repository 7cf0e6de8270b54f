"""A graph in the proportions of BIOS, with documents, full queues and months of decisions.

It is written straight into the tables of an empty installation. Mentions, synonyms and relations
gather at the same few concepts, by Zipf's law.
"""

import json

import numpy as np
import polars as pl
from django.core.management.color import no_style
from django.db import connection
from django.utils import timezone

from benchmarks import generated_names
from benchmarks.bulk_loading import load
from benchmarks.generated_names import zipf
from curation import queue
from curation.models import Decision, Judgement, QueueCount
from kg import database
from kg.models import (
    Document,
    Graph,
    GraphVersion,
    Import,
    Job,
    RelationType,
    SemanticType,
    Source,
    Tagging,
    Term,
    TripleEnd,
)
from kg.relations.scheme import IS_A_ID
from termloom.accounts.models import User

# Each of these is so many for one term.
CONCEPTS, LISTED_CONCEPTS, DROPPED, DOCUMENTS, OCCURRENCES = 0.8, 0.6, 0.04, 0.02, 1.2
IS_A, OTHER_IMPORTED, PREDICTED = 0.55, 0.45, 0.4
PAIRS, ITEMS_IN_OTHER_QUEUES, JUDGEMENTS = 0.1, 0.02, 0.02
AUDITED, CYCLES, TOPS_EVERY, CURATORS = 100, 20, 1000, 5
WORDS_PER_DOCUMENT = 100
FIRST_PLACE, SECOND_PLACE = [0, 10, 0, 200], [40, 50, 0, 200]


def _filled(text, *values):
    """The text with a value in place of each %s."""
    first, *rest = map(pl.lit, text.split("%s"))
    return pl.concat_str(first, *(part for pair in zip(values, rest, strict=True) for part in pair))


class Generator:
    """A concept has the id of its preferred term. The strings that were dropped come last."""

    def __init__(self, terms, words):
        self.terms, self.words, self.draw = terms, words, np.random.default_rng(0)
        self.concepts, self.listed = self.some(CONCEPTS), self.some(LISTED_CONCEPTS)
        self.dropped = terms + 1 + np.arange(self.some(DROPPED))
        self.names = generated_names.names(self.draw, words, terms + len(self.dropped))
        # The concepts by prominence: listed and unlisted ones alike, and the listed ones alone.
        self.ranked = 1 + self.draw.permutation(self.concepts)
        self.ranked_listed = self.ranked[self.ranked <= self.listed]
        # A boundary dispute sets a term against a longer string that holds it.
        disputed = self.names[self.ranked[: self.some(ITEMS_IN_OTHER_QUEUES)] - 1]
        longer = disputed.with_columns(pl.col("text") + " sp.")
        self.names = pl.concat([self.names[:terms], longer, self.names[terms + len(longer) :]])
        self.types = pl.Series([each.name for each in SemanticType.objects.filter(broader=None)])
        self.relations = [each.pk for each in RelationType.objects.exclude(pk=IS_A_ID)]
        arguments = {"recipe": "default", "overrides": {}}
        self.job = Job.objects.create(
            kind="run", title="Generated", status="finished", arguments=arguments
        )
        self.tagging = Tagging.objects.create(job=self.job, finished=True).pk
        self.version = GraphVersion.objects.create(
            job=self.job,
            tagging_id=self.tagging,
            term_count=terms,
            concept_count=self.concepts,
            published_at=timezone.now(),
        ).pk

    def some(self, share):
        return int(self.terms * share)

    def prominent(self, size, offset=10, among=None):
        among = self.ranked if among is None else among
        return among[zipf(self.draw, len(among), size, offset)]

    def type_of(self, concepts):
        return self.types.gather(concepts % len(self.types))

    def imported(self, kind, added):
        source = Source.objects.create(kind=kind, name=f"generated {kind}")
        return Import.objects.create(source=source, job=self.job, added=added, finished=True)

    def add_documents(self):
        ids = 1 + np.arange(self.some(DOCUMENTS))
        batch = self.imported(Source.Kind.CORPUS, len(ids))
        load(
            "kg_document",
            pl.DataFrame({"id": ids}),
            id=ids,
            identifier=_filled("%s", "id"),
            text=generated_names.texts(self.draw, self.words, len(ids), WORDS_PER_DOCUMENT),
            text_hash=_filled("%s", "id").str.zfill(64),
            title_length=0,
            language="en",
            side="train",
            first_import_id=batch.pk,
        )
        load("kg_corpusdocument", document_id=ids, corpus_id=batch.source_id, added_by_id=batch.pk)

    def add_places(self, table, terms):
        documents = self.draw.integers(1, self.some(DOCUMENTS) + 1, len(terms))
        places = pl.DataFrame({"term": terms, "document": documents}).unique().sort(pl.all())
        load(
            table,
            places,
            term_id=pl.col("term"),
            document_id=pl.col("document"),
            tagging_id=self.tagging,
            spans=json.dumps([FIRST_PLACE]),
        )
        return np.bincount(places["term"], minlength=self.terms + 1)[1:]

    def add_concepts(self):
        ids, text = 1 + np.arange(len(self.names)), pl.col("text")
        load(
            "kg_term",
            self.names,
            id=ids,
            language=pl.col("language"),
            text=text,
            key=text,
            sense="",
        )
        synonyms, mentions = self.terms - self.concepts, self.some(OCCURRENCES)
        concept = np.concat([ids[: self.concepts], self.prominent(synonyms, 200)])
        mentioned = [
            self.prominent(mentions - synonyms),
            self.draw.choice(self.terms, synonyms) + 1,
        ]
        count = self.add_places("kg_occurrence", np.concat(mentioned))
        members = self.names[: self.terms].with_columns(
            term=ids[: self.terms], concept=concept, count=count, type=self.type_of(concept)
        )
        is_listed = (pl.col("concept") <= self.listed) & (pl.col("language") == "en")
        vocabulary = self.imported(Source.Kind.VOCABULARY, len(members.filter(is_listed)))
        codes = _filled(f'[["{vocabulary.source}", "G:%s"]]', "concept")
        load(
            "kg_vocabularyentry",
            members.filter(is_listed),
            code=_filled("G:%s", "concept"),
            text=text,
            semantic_type=pl.col("type"),
            vocabulary_id=vocabulary.source_id,
            added_by_id=vocabulary.pk,
        )
        load(
            "kg_membership",
            members,
            term_id=pl.col("term"),
            version_id=self.version,
            concept_id=concept,
            machine_group=concept,
            origin=pl.when(is_listed).then(pl.lit("vocabulary")).otherwise(pl.lit("discovered")),
            count=count,
            codes=pl.when(is_listed).then(codes).otherwise(pl.lit("[]")),
            type_votes=_filled('{"%s": 1}', "type"),
            listed_types="{}",
            is_heading=pl.col("term") <= self.listed,
        )
        firsts = members[: self.concepts]
        load("kg_concept", firsts, id=pl.col("term"), founders=_filled("[%s]", "term"))
        load(
            "kg_conceptstate",
            firsts,
            concept_id=pl.col("term"),
            preferred_id=pl.col("term"),
            version_id=self.version,
            types=_filled('["%s"]', "type"),
            finer_types="[]",
            status="candidate",
            term_count=np.bincount(concept)[1:],
            mention_count=np.bincount(concept, count)[1:].astype(int),
        )
        self.vocabulary, self.concept_of = vocabulary.source_id, concept

    def add_dropped(self):
        self.add_places("kg_sighting", self.dropped.repeat(3))
        load("kg_search", term_id=self.dropped, tagging_id=self.tagging)
        load(
            "kg_dropped",
            term_id=self.dropped,
            tagging_id=self.tagging,
            reason=pl.Series(["rare", "stop word", "number"]).gather(self.dropped % 3),
            type=self.type_of(self.dropped),
            predictions=1 + zipf(self.draw, 1000, len(self.dropped)),
        )

    def is_a(self, size):
        """Each parent is more prominent than its child, so these close no cycle."""
        children = self.draw.integers(1, self.listed, size)
        children = children[children % TOPS_EVERY > 0]
        near = (children * self.draw.uniform(0.05, 0.6, len(children))).astype(int)
        far = zipf(self.draw, children, len(children), 10)
        parents = np.where(self.draw.random(len(children)) < 0.8, near, far)
        return (
            self.ranked_listed[children],
            np.full(len(children), IS_A_ID),
            self.ranked_listed[parents],
        )

    def others(self, size, among):
        relations = np.array(self.relations)[zipf(self.draw, len(self.relations), size)]
        return self.prominent(size, 5000, among), relations, self.prominent(size, 20, among)

    def triples(self, *parts):
        columns = map(np.concat, zip(*parts, strict=True))
        found = pl.DataFrame(dict(zip(("head_id", "relation_id", "tail_id"), columns, strict=True)))
        return found.filter(pl.col("head_id") != pl.col("tail_id")).unique(maintain_order=True)

    def add_triples(self):
        ends = self.names[: self.listed].with_columns(id=1 + np.arange(self.listed))
        load("kg_tripleend", ends, id=pl.col("id"), code=_filled("G:%s", "id"), name=pl.col("text"))
        load("kg_matchedend", end_id=ends["id"], term_id=ends["id"], version_id=self.version)
        hierarchy = self.is_a(self.some(IS_A))
        imported = self.triples(
            hierarchy, self.others(self.some(OTHER_IMPORTED), self.ranked_listed)
        )
        batch = self.imported(Source.Kind.TRIPLES, len(imported))
        load("kg_importedtriple", **imported.to_dict(), added_by_id=batch.pk)
        backwards = [column[:CYCLES] for column in reversed(hierarchy)]
        size = self.some(PREDICTED)
        self.predicted = self.triples(
            self.others(size - size // 10, self.ranked), self.is_a(size // 10), backwards
        )
        chance = 0.5 + self.draw.random(len(self.predicted)) / 2
        documents = self.draw.integers(1, self.some(DOCUMENTS) + 1, len(chance))
        load(
            "kg_predictedtriple",
            pl.DataFrame({"document": documents, "chance": chance}),
            **self.predicted.to_dict(),
            version_id=self.version,
            chance=chance,
            is_asserted=True,
            sentences=1,
            evidence=_filled(f"[[%s, {FIRST_PLACE}, {SECOND_PLACE}, %s]]", "document", "chance"),
        )

    def ask(self, name, ends, ending="", band="", state="open"):
        """`ends` has the column left, and perhaps right."""
        parts = ":".join(["%s"] * len(ends.columns))
        chance = self.draw.random(len(ends))
        load(
            "curation_reviewitem",
            ends,
            subject=_filled(f"{name}:{parts}{ending}", *ends.columns),
            **{f"{side}_id": ends[side] for side in ("left", "right") if side in ends.columns},
            **dict.fromkeys(["cosine", "prior", "chance", "priority"], chance),
            **dict.fromkeys(["left_type", "right_type"], self.type_of(ends["left"].to_numpy())),
            language=self.names["language"].gather(ends["left"] - 1),
            version_id=self.version,
            queue_id=name,
            state=state,
            band=band,
            reason="",
            pattern="",
            benefit=1,
        )
        count = QueueCount.objects.get_or_create(
            version_id=self.version, queue_id=name, defaults={"open": 0}
        )[0]
        count.open += len(ends) * (state == "open")
        count.save()

    def add_queues(self):
        size = self.some(PAIRS + JUDGEMENTS)
        a, b = self.prominent(size, 200), self.draw.integers(1, self.concepts + 1, size)
        pairs = pl.DataFrame({"left": np.minimum(a, b), "right": np.maximum(a, b)})
        pairs = pairs.filter(a != b).unique(maintain_order=True)
        self.judged = pairs[: self.some(JUDGEMENTS)]
        self.ask(queue.PAIRS, self.judged, band="near", state="answered")
        self.ask(queue.PAIRS, pairs[len(self.judged) :], band="near")
        merged = pl.DataFrame({"left": self.concept_of, "right": 1 + np.arange(self.terms)})
        self.ask(queue.PAIRS, merged[-AUDITED:], band="audit")
        size = self.some(ITEMS_IN_OTHER_QUEUES)
        synonyms = merged[self.concepts :][:size]
        left, right = (self.names["language"].gather(side - 1) for side in synonyms)
        self.ask(queue.TRANSLATIONS, synonyms.filter(left != right))
        terms = pl.DataFrame({"left": self.ranked[:size]})
        self.ask("boundary", terms.with_columns(right=self.dropped[:size]))
        self.ask("term", pl.DataFrame({"left": self.dropped[-size:]}))
        self.ask(queue.MAPPINGS, terms, f":{self.vocabulary}")
        offers = json.dumps([["G:1", self.names["text"][0], self.names["text"][0], 0.8]])
        load(
            "curation_suggestion",
            term_id=terms["left"],
            vocabulary_id=self.vocabulary,
            entries=offers,
        )
        self.ask(
            queue.RELATIONS,
            self.predicted[:size].select(left="head_id", right="tail_id", relation="relation_id"),
        )

    def add_decisions(self):
        """They say 'different', which leaves the concepts as the machine made them."""
        people = [
            User.objects.create(username=f"curator-{n}", role="curator") for n in range(CURATORS)
        ]
        ids = 1 + np.arange(len(self.judged))
        minutes_ago = pl.duration(minutes=pl.lit(ids[::-1].copy()))
        load(
            "curation_judgement",
            self.judged.with_columns(id=ids),
            id=ids,
            subject=_filled(f"{queue.PAIRS}:%s:%s", "left", "right"),
            author_id=self.draw.choice([person.pk for person in people], len(ids)),
            token=_filled("generated-%s", "id"),
            created_at=(pl.lit(timezone.now()) - minutes_ago).dt.to_string("%F %T"),
            action="answer",
            answer="different",
            raters=1,
            evidence="{}",
            pattern="",
            comment="",
        )
        load(
            "curation_decision",
            id=ids,
            judgement_id=ids,
            left_id=self.judged["left"],
            right_id=self.judged["right"],
            verdict="different",
            derived=False,
            status="standing",
        )
        load("curation_change", cause_id=ids, decision_id=ids, before="", after="standing")


def generate(terms, words):
    """`words` are the most frequent ones, in order. Returns a version that has yet to go live."""
    graph = Generator(terms, words)
    graph.add_documents()
    graph.add_concepts()
    graph.add_dropped()
    graph.add_triples()
    graph.add_queues()
    graph.add_decisions()
    numbered = [Document, Term, TripleEnd, Judgement, Decision]
    for statement in connection.ops.sequence_reset_sql(no_style(), numbered):
        database.execute(statement)
    Graph.objects.update(last_concept_id=graph.concepts)
    return graph.version
