"""The stage that picks the boundary disputes and the doubtful terms for curators."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import polars as pl

from kg.text.dictionary import Dictionary
from kg.text.keys import MAX_TERM_LENGTH, language_of, term_key, tidy
from kg.text.spans import Span
from kg.words import gettext_noop
from mlpipeline.artifacts import Report
from mlpipeline.ner.cleaning import ACRONYM, FRAGMENTS, MALFORMED, NameShapes
from mlpipeline.ner.decoding import LIKELY
from mlpipeline.ner.disputes import disputes_in
from mlpipeline.ner.phrases import noun_phrases
from mlpipeline.stages import Context, tables
from mlpipeline.stages.shards import over_shards

# The chance that an answer changes the marks, at the least, by where the string is from.
LEAST_DOUBT_OF_NEW, LEAST_DOUBT_OF_SEEDS = 0.3, 0.02
# How far the tagger is believed against a seed or a threshold, and against a rule of grammar.
BELIEF, BELIEF_IN_FRAGMENTS = 0.5, 0.05
# A string in another document says more of the next document than a repeat in this one does.
WORTH_OF_A_REPEAT = 0.1


class Tallies(NamedTuple):
    """By key. A place is free if it is not inside a longer mention."""

    places: Counter[str]
    free: Counter[str]
    documents: Counter[str]  # with a free place

    def weight(self, key: str) -> float:
        return self.documents[key] + WORTH_OF_A_REPEAT * (self.free[key] - self.documents[key])


class Doubt(NamedTuple):
    text: str
    type: str
    reason: str
    chance: float  # that it is a term, by the tagger
    doubt: float  # that the graph is wrong about it


def _within(spans: Sequence[Span], sentence: Span) -> Sequence[Span]:
    return spans[bisect_left(spans, (sentence.start,)) : bisect_left(spans, (sentence.end,))]


def _likely(shard: Context) -> dict[int, list[Span]]:
    return tables.spans_by_document(shard.read("tagging").filter(pl.col("confidence") > LIKELY))


def _predicted(shard: Context) -> set[str]:
    spans, texts = _likely(shard), shard.read("documents").select("id", "text").iter_rows()
    return {text[span.start : span.end] for pk, text in texts for span in spans[pk]}


@dataclass
class _Disputing:
    """Counts each (key of the long candidate, short, long, type, reason)."""

    seeds: Collection[str]
    predicted: Collection[str]  # anywhere in the corpus
    ambiguous: set[str]

    @cached_property
    def _tools(self) -> tuple[NameShapes, Dictionary]:
        return NameShapes(self.seeds), Dictionary(self.predicted)

    def __call__(self, shard: Context) -> Counter[tuple[str, ...]]:
        (shapes, predicted), found = self._tools, Counter[tuple[str, ...]]()
        sentences, matches = (
            tables.spans_by_document(shard.read(name)) for name in ("sentences", "matching")
        )
        predictions, documents = _likely(shard), shard.read("documents")
        for done, (pk, text, language) in enumerate(documents["id", "text", "language"].rows()):
            shard.progress(done, len(documents))
            marks = matches[pk], predictions[pk], sorted(predicted.everywhere(text))
            for sentence in sentences[pk]:
                own = [_within(spans, sentence) for spans in marks]
                phrases = (
                    list(noun_phrases(text, sentence)) if language == "en" and any(own) else []
                )
                named = [p for p in phrases if shapes.ends_a_name(text[p.start : p.end])]
                for short, long, reason in disputes_in(own[0], own[1], own[2], phrases, named):
                    inner, outer = (tidy(text[span.start : span.end]) for span in (short, long))
                    if len(outer) <= MAX_TERM_LENGTH and shapes.fault(outer) not in MALFORMED:
                        keys = term_key(inner), term_key(outer)
                        if self.ambiguous.isdisjoint(keys) and shapes.fault(inner) in ("", ACRONYM):
                            found[keys[1], inner, outer, long.label, reason] += 1
        return found


def _disputes(context: Context, ambiguous: set[str]) -> dict[str, Counter[tuple[str, ...]]]:
    """By the long candidate's key: how often each (short, long, type, reason) comes up."""
    predicted = sorted({text for own in over_shards(context, _predicted) for text in own})
    seeds = context.read("matching", "dictionary")["key"].to_list()
    found: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for own in over_shards(context, _Disputing(seeds, predicted, ambiguous)):
        for dispute, count in own.items():
            found[dispute[0]][dispute[1:]] += count
    return found


@dataclass
class _Tallying:
    keys: Collection[str]

    @cached_property
    def dictionary(self) -> Dictionary:
        return Dictionary(self.keys)

    def __call__(self, shard: Context) -> Tallies:
        marked: dict[int, list[Span]] = defaultdict(list)
        for _, pk, spans in shard.read("discovery", "occurrences").iter_rows():
            marked[pk] += [Span(start, end) for start, end, *_ in spans]
        found = Tallies(Counter(), Counter(), Counter())
        for pk, text in shard.read("documents").select("id", "text").iter_rows():
            own, free = sorted(marked[pk]), []
            for span in self.dictionary.everywhere(text):
                found.places[span.label] += 1
                before = own[: bisect_left(own, (span.start + 1,))][-1:]
                if not any(span.end <= each.end and span[:2] != each[:2] for each in before):
                    free.append(span.label)
            found.free.update(free)
            found.documents.update(set(free))
        return found


def _tallies(context: Context, keys: Collection[str]) -> Tallies:
    found = Tallies(Counter(), Counter(), Counter())
    for own in over_shards(context, _Tallying(keys)):
        for total, counts in zip(found, own, strict=True):
            total.update(counts)
    return found


def _boundaries(
    disputes: Mapping[str, Counter[tuple[str, ...]]], tallies: Tallies
) -> Iterator[tuple]:
    for key, seen in disputes.items():
        # A capital may only open a sentence.
        short, long, *about = max(seen, key=lambda each: (each[1][0].islower(), seen[each]))
        if key in tallies.free and any(Dictionary([short]).everywhere(long)):
            yield (
                short,
                long,
                language_of(long),
                *about,
                tallies.places[key],
                0.5,
                tallies.weight(key),
            )


def _new_terms(context: Context) -> Iterator[Doubt]:
    for text, reason, type_, _, chance in context.read("discovery", "candidates").iter_rows():
        if not reason:
            why, doubt = (
                gettext_noop("Discovered by the tagger"),
                max(1 - chance, LEAST_DOUBT_OF_NEW),
            )
            yield Doubt(text, type_, why, chance, doubt)
        elif reason not in MALFORMED:
            why = f"Dropped by cleaning: {reason}"
            belief = BELIEF_IN_FRAGMENTS if reason in FRAGMENTS else BELIEF
            yield Doubt(text, type_, why, chance, chance * belief)


def _chances_of_matches(shard: Context) -> dict[tuple[str, str], list[float]]:
    predicted, chances = defaultdict(list), defaultdict(list)
    for pk, start, end, _, confidence in shard.read("tagging").iter_rows():
        predicted[pk].append((Span(start, end), confidence))
    for pk, start, end, type_, key in shard.read("matching").iter_rows():
        if pk in predicted:
            met = (c for span, c in predicted[pk] if span.start < end and start < span.end)
            chances[key, type_].append(max(met, default=0))
    return chances


def _doubted_seeds(context: Context) -> Iterator[Doubt]:
    """Seeds that the tagger is slow to mark, although it was taught them."""
    sums, counts = defaultdict[tuple[str, str], float](float), Counter[tuple[str, str]]()
    for chances in over_shards(context, _chances_of_matches):
        for seed, own in chances.items():
            sums[seed], counts[seed] = sums[seed] + sum(own), counts[seed] + len(own)
    listed = set(context.read("matching", "dictionary").filter("is_listed")["key"])
    for (key, type_), count in counts.items():
        if key in listed and (chance := sums[key, type_] / count) < 1 - LEAST_DOUBT_OF_SEEDS:
            why = gettext_noop("From a vocabulary, but the tagger doubts it")
            yield Doubt(key, type_, why, chance, (1 - chance) * BELIEF)


def _terms(doubts: Mapping[str, Doubt], tallies: Tallies) -> Iterator[tuple]:
    for key, (text, type_, why, chance, doubt) in doubts.items():
        if key in tallies.free:
            priority = doubt * tallies.weight(key)
            yield text, None, language_of(text), type_, why, tallies.places[key], chance, priority


def questions(context: Context) -> Report:
    terms, most = context.read("discovery", "terms"), context.settings.questions.most
    ambiguous = set(map(term_key, terms.filter(pl.col("sense") != "")["text"]))
    disputes = _disputes(context, ambiguous)
    doubts = {
        key: doubt
        for doubt in [*_doubted_seeds(context), *_new_terms(context)]
        if (key := term_key(doubt.text)) not in ambiguous
    }
    tallies = _tallies(context, sorted({*disputes, *doubts}))
    asked = [
        tables.table(tables.QUESTIONS, rows)
        .sort("priority", "term", "longer", descending=True)
        .head(most)
        for rows in (_boundaries(disputes, tallies), _terms(doubts, tallies))
    ]
    context.write("questions", pl.concat(asked))
    return {"boundary disputes": len(asked[0]), "terms to judge": len(asked[1])}
