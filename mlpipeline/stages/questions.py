"""The stage that picks the boundary disputes and the doubtful terms for curators."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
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
from mlpipeline.stages.text import each_document

# The chance that an answer changes the marks, at the least, by where the string is from.
LEAST_DOUBT_OF_NEW, LEAST_DOUBT_OF_SEEDS = 0.3, 0.02
# How far the tagger is believed against a seed or a threshold, and against a rule of grammar.
BELIEF, BELIEF_IN_FRAGMENTS = 0.5, 0.05
# A string in another document says more of the next document than a repeat in this one does.
WORTH_OF_A_REPEAT = 0.1


@dataclass
class Tally:
    """How often something comes up."""

    places: int = 0
    documents: set[int] = field(default_factory=set)

    def add(self, document: int) -> None:
        self.places += 1
        self.documents.add(document)

    @property
    def weight(self) -> float:
        return len(self.documents) + WORTH_OF_A_REPEAT * (self.places - len(self.documents))


class Doubt(NamedTuple):
    text: str
    type: str
    reason: str
    chance: float  # that it is a term, by the tagger
    doubt: float  # that the graph is wrong about it


def _within(spans: Sequence[Span], sentence: Span) -> Sequence[Span]:
    return spans[bisect_left(spans, (sentence.start,)) : bisect_left(spans, (sentence.end,))]


def _disputes(context: Context, ambiguous: set[str]) -> dict[str, Counter[tuple[str, ...]]]:
    """By the long candidate's key: how often each (short, long, type, reason) comes up."""
    sentences, matches = (
        tables.spans_by_document(context.read(n)) for n in ("sentences", "matching")
    )
    likely = context.read("tagging").filter(pl.col("confidence") > LIKELY)
    predictions, shapes = (
        tables.spans_by_document(likely),
        NameShapes(context.read("matching", "dictionary")["key"]),
    )
    predicted = Dictionary(
        {text[s.start : s.end] for pk, text in each_document(context) for s in predictions[pk]}
    )
    found: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for pk, text, language in each_document(context, "language"):
        elsewhere = sorted(predicted.everywhere(text))
        for sentence in sentences[pk]:
            own = [_within(spans, sentence) for spans in (matches[pk], predictions[pk], elsewhere)]
            phrases = list(noun_phrases(text, sentence)) if language == "en" and any(own) else []
            named = [p for p in phrases if shapes.ends_a_name(text[p.start : p.end])]
            for short, long, reason in disputes_in(own[0], own[1], own[2], phrases, named):
                inner, outer = (tidy(text[span.start : span.end]) for span in (short, long))
                if len(outer) <= MAX_TERM_LENGTH and shapes.fault(outer) not in MALFORMED:
                    keys = term_key(inner), term_key(outer)
                    if ambiguous.isdisjoint(keys) and shapes.fault(inner) in ("", ACRONYM):
                        found[keys[1]][inner, outer, long.label, reason] += 1
    return found


def _tallies(context: Context, keys: set[str]) -> tuple[Counter[str], dict[str, Tally]]:
    """By key: all places, and those that are not inside a longer mention."""
    marked: dict[int, list[Span]] = defaultdict(list)
    for _, pk, spans in context.read("discovery", "occurrences").iter_rows():
        marked[pk] += [Span(start, end) for start, end, *_ in spans]
    dictionary, places, free = Dictionary(keys), Counter[str](), defaultdict[str, Tally](Tally)
    for pk, text in each_document(context):
        own = sorted(marked.pop(pk, ()))
        for span in dictionary.everywhere(text):
            places[span.label] += 1
            before = own[: bisect_left(own, (span.start + 1,))][-1:]
            if not any(span.end <= each.end and span[:2] != each[:2] for each in before):
                free[span.label].add(pk)
    return places, free


def _boundaries(
    disputes: Mapping[str, Counter[tuple[str, ...]]],
    places: Counter[str],
    free: Mapping[str, Tally],
) -> Iterator[tuple]:
    for key, seen in disputes.items():
        # A capital may only open a sentence.
        short, long, *about = max(seen, key=lambda each: (each[1][0].islower(), seen[each]))
        if key in free and any(Dictionary([short]).everywhere(long)):
            yield short, long, language_of(long), *about, places[key], 0.5, free[key].weight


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


def _doubted_seeds(context: Context) -> Iterator[Doubt]:
    """Seeds that the tagger is slow to mark, although it was taught them."""
    predicted = defaultdict(list)
    for pk, start, end, _, confidence in context.read("tagging").iter_rows():
        predicted[pk].append((Span(start, end), confidence))
    chances = defaultdict(list)
    for pk, start, end, type_, key in context.read("matching").iter_rows():
        if pk in predicted:
            met = (c for span, c in predicted[pk] if span.start < end and start < span.end)
            chances[key, type_].append(max(met, default=0))
    listed = set(context.read("matching", "dictionary").filter("is_listed")["key"])
    for (key, type_), own in chances.items():
        if key in listed and (chance := sum(own) / len(own)) < 1 - LEAST_DOUBT_OF_SEEDS:
            why = gettext_noop("From a vocabulary, but the tagger doubts it")
            yield Doubt(key, type_, why, chance, (1 - chance) * BELIEF)


def _terms(
    doubts: Mapping[str, Doubt], places: Counter[str], free: Mapping[str, Tally]
) -> Iterator[tuple]:
    for key, (text, type_, why, chance, doubt) in doubts.items():
        if key in free:
            priority = doubt * free[key].weight
            yield text, None, language_of(text), type_, why, places[key], chance, priority


def questions(context: Context) -> Report:
    terms, most = context.read("discovery", "terms"), context.settings.questions.most
    ambiguous = set(map(term_key, terms.filter(pl.col("sense") != "")["text"]))
    disputes = _disputes(context, ambiguous)
    doubts = {
        key: doubt
        for doubt in [*_doubted_seeds(context), *_new_terms(context)]
        if (key := term_key(doubt.text)) not in ambiguous
    }
    places, free = _tallies(context, {*disputes, *doubts})
    asked = [
        tables.table(tables.QUESTIONS, rows)
        .sort("priority", "term", "longer", descending=True)
        .head(most)
        for rows in (_boundaries(disputes, places, free), _terms(doubts, places, free))
    ]
    context.write("questions", pl.concat(asked))
    return {"boundary disputes": len(asked[0]), "terms to judge": len(asked[1])}
