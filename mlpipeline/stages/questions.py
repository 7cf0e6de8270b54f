"""The stage that picks the boundary disputes and the doubtful terms for curators."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from kg.text.dictionary import Dictionary
from kg.text.keys import MAX_TERM_LENGTH, language_of, term_key, tidy
from kg.text.spans import Span
from mlpipeline.artifacts import Report
from mlpipeline.ner.cleaning import MALFORMED, NameShapes
from mlpipeline.ner.decoding import LIKELY
from mlpipeline.ner.disputes import disputes_in
from mlpipeline.ner.phrases import noun_phrases
from mlpipeline.stages import Context, tables
from mlpipeline.stages.text import each_document

# About this share of the terms that the tagger is sure of are wrong all the same.
LEAST_DOUBT = 0.1


@dataclass
class Tally:
    """What the documents say of one string."""

    places: int = 0
    documents: set[int] = field(default_factory=set)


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
            for short, long, reason in disputes_in(
                *own,
                phrases,
                lambda span, text=text: shapes.ends_a_name(text[span.start : span.end]),
            ):
                inner, outer = (tidy(text[span.start : span.end]) for span in (short, long))
                if len(outer) <= MAX_TERM_LENGTH and shapes.fault(outer) not in MALFORMED:
                    keys = term_key(inner), term_key(outer)
                    if ambiguous.isdisjoint(keys) and shapes.fault(inner) != "no letters":
                        found[keys[1]][inner, outer, long.label, reason] += 1
    return found


def _tallies(context: Context, keys: set[str]) -> dict[str, Tally]:
    dictionary, tallies = Dictionary(keys), defaultdict[str, Tally](Tally)
    for pk, text in each_document(context):
        for span in dictionary.everywhere(text):
            tallies[span.label].places += 1
            tallies[span.label].documents.add(pk)
    return tallies


def _boundaries(
    disputes: Mapping[str, Counter[tuple[str, ...]]], tallies: Mapping[str, Tally]
) -> Iterator[tuple]:
    for key, seen in disputes.items():
        # A capital may only open a sentence.
        short, long, type_, reason = max(seen, key=lambda each: (each[1][0].islower(), seen[each]))
        places, documents = tallies[key].places, len(tallies[key].documents)
        if any(Dictionary([short]).everywhere(long)):
            priority = places + documents / (places + 1)
            yield short, long, language_of(long), type_, reason, places, 0.5, priority


def _terms(candidates: pl.DataFrame, tallies: Mapping[str, Tally]) -> Iterator[tuple]:
    for text, reason, type_, _, chance in candidates.iter_rows():
        if tally := tallies.get(term_key(text)):
            doubt = chance if reason else max(1 - chance, LEAST_DOUBT)
            why = f"Dropped by cleaning: {reason}" if reason else "Discovered by the tagger"
            priority = doubt * len(tally.documents) + doubt * tally.places / 10
            yield text, None, language_of(text), type_, why, tally.places, chance, priority


def questions(context: Context) -> Report:
    terms, most = context.read("discovery", "terms"), context.settings.questions.most
    ambiguous = set(map(term_key, terms.filter(pl.col("sense") != "")["text"]))
    disputes = _disputes(context, ambiguous)
    candidates = context.read("discovery", "candidates")
    candidates = candidates.filter(
        ~pl.col("reason").is_in(MALFORMED),
        pl.Series([term_key(text) not in ambiguous for text in candidates["text"]], dtype=bool),
    )
    tallies = _tallies(context, {*disputes, *map(term_key, candidates["text"])})
    asked = [
        tables.table(tables.QUESTIONS, rows)
        .sort("priority", "term", "longer", descending=True)
        .head(most)
        for rows in (_boundaries(disputes, tallies), _terms(candidates, tallies))
    ]
    context.write("questions", pl.concat(asked))
    return {"boundary disputes": len(asked[0]), "terms to judge": len(asked[1])}
