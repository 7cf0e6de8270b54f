"""What discovery does in each shard: gathering candidates, and finding every term's places."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import polars as pl

from kg.text.dictionary import Dictionary
from kg.text.keys import term_key
from kg.text.sentences import with_sentences
from kg.text.spans import Span
from mlpipeline.ner.abbreviations import Definition, find_definitions
from mlpipeline.ner.decoding import LIKELY
from mlpipeline.ner.discovery import Candidate, Candidates, Census, Spellings
from mlpipeline.ner.linking import Codes, Identity, link_mentions
from mlpipeline.ner.phrases import is_noun_phrase, noun_phrases
from mlpipeline.stages import Context, tables


class Document(NamedTuple):
    pk: int
    text: str
    is_english: bool
    sentences: list[Span]
    definitions: list[Definition]
    predictions: list[tuple[Span, float]]


def _documents(shard: Context) -> Iterator[Document]:
    sentences, predictions = tables.spans_by_document(shard.read("sentences")), defaultdict(list)
    for pk, start, end, label, confidence in shard.read("tagging").iter_rows():
        predictions[pk].append((Span(start, end, label), confidence))
    for pk, text, language in shard.read("documents").select("id", "text", "language").iter_rows():
        searched = shard.settings.discovery.abbreviations and language == "en"
        defined = [d for own in sentences[pk] if searched for d in find_definitions(text, own)]
        yield Document(pk, text, language == "en", sentences[pk], defined, predictions[pk])


@dataclass
class Gathering:
    """Gives the candidates of the English documents, and those of the Chinese."""

    variants: Collection[str]  # the dictionary's keys that no vocabulary lists

    def __call__(self, shard: Context) -> tuple[dict[str, Candidate], dict[str, Candidate]]:
        english, chinese, matches = Candidates(), Candidates(), shard.read("matching")
        typed, keyed = (tables.spans_by_document(matches, by) for by in ("label", "key"))
        least, parses = (
            shard.settings.chinese_tagger.threshold,
            shard.settings.discovery.noun_phrases,
        )
        for pk, text, is_english, sentences, definitions, predictions in _documents(shard):
            parsed = sentences if parses and is_english and predictions else []
            phrases = [phrase for sentence in parsed for phrase in noun_phrases(text, sentence)]
            for (start, end, label), confidence in predictions:
                if is_english:
                    candidate = english.add(text[start:end], label, confidence)
                    candidate.is_noun_phrase |= is_noun_phrase(text, Span(start, end), phrases)
                else:
                    faint = min(confidence, LIKELY)
                    chinese.add(
                        text[start:end], label, confidence if confidence >= least else faint
                    )
            for (start, end, label), match in zip(typed[pk], keyed[pk], strict=True):
                if match.label in self.variants:
                    english.add(text[start:end], label, 1.0).vouched = True
            # A long form that ends as a term does is a term too, and of that type.
            likely = [span for span, confidence in predictions if confidence > LIKELY]
            type_at = {span.end: span.label for span in likely + typed[pk]}
            for _, (start, end, _) in definitions:
                if end in type_at:
                    english.add(text[start:end], type_at[end], 1.0).vouched = True
        return dict(english), dict(chinese)


def count_spellings(census: Census, shard: Context) -> Spellings:
    """Not where the Chinese tagger has said which strings are names."""
    is_tagged = pl.col("id").is_in(shard.read("tagging")["document"].implode())
    return census.count(shard.read("documents").remove(is_tagged, language="zh")["text"].to_list())


class Found(NamedTuple):
    places: dict[tuple[Identity, int], list[list[int]]]  # by term and document
    abbreviations: dict[Identity, tuple[Identity, str]]  # each with its long form and spelling


@dataclass
class Finding:
    keys: Collection[str]  # to look for in any text
    known: Collection[str]  # the keys that a Chinese prediction may have
    codes: Codes

    @cached_property
    def dictionary(self) -> Dictionary:
        return Dictionary(self.keys)

    def _matches(self, document: Document, listed: list[Span], least: float) -> list[Span]:
        """In Chinese text the tagger says where a name is, since a string is often part of one."""
        text = document.text
        if document.is_english:
            return listed
        likely = (span for span, confidence in document.predictions if confidence >= least)
        keyed = (Span(start, end, term_key(text[start:end])) for start, end, _ in likely)
        own = [span for span in keyed if span.label in self.known]
        taken = {place for span in own for place in range(span.start, span.end)}
        others = (s for s in listed if taken.isdisjoint(range(*s[:2])))
        return sorted([*own, *others])

    def __call__(self, shard: Context) -> Found:
        found, documents = Found({}, {}), list(_documents(shard))
        matched = self.dictionary.match_each(each.text for each in documents)
        for each, listed in zip(documents, matched, strict=True):
            matches = self._matches(each, listed, shard.settings.chinese_tagger.threshold)
            for start, end, term, long_form in link_mentions(
                each.text, matches, self.codes, each.definitions
            ):
                place = with_sentences(Span(start, end), each.sentences)
                found.places.setdefault((term, each.pk), []).append(place)
                if long_form:
                    found.abbreviations.setdefault(term, (long_form, each.text[start:end]))
        return found
