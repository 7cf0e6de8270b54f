"""The stage that settles which terms the graph has and where each occurs."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

import polars as pl

from kg.graph.partition import qualified
from kg.text.dictionary import Dictionary
from kg.text.keys import term_key
from kg.text.sentences import with_sentences
from kg.text.spans import Span
from kg.types.scheme import Scheme
from mlpipeline.artifacts import Report
from mlpipeline.ner import code_mixed
from mlpipeline.ner.abbreviations import Definition, find_definitions
from mlpipeline.ner.decoding import LIKELY
from mlpipeline.ner.discovery import Candidates, faults
from mlpipeline.ner.linking import Identity, link_mentions
from mlpipeline.ner.phrases import is_noun_phrase, noun_phrases
from mlpipeline.ner.seeds import Seed
from mlpipeline.stages import Context, tables
from mlpipeline.stages.text import each_document, scheme_of

Definitions = Mapping[int, list[Definition]]
Places = dict[Identity, dict[int, list[list[int]]]]


def discovery(context: Context) -> Report:
    seeds = list(map(Seed._make, context.read("seeds").iter_rows()))
    texts = dict(context.read("documents").select("id", "text").iter_rows())
    sentences = tables.spans_by_document(context.read("sentences"))
    definitions: Definitions = {
        document: [d for span in sentences[document] for d in find_definitions(text, span)]
        if context.settings.discovery.abbreviations and language == "en"
        else []
        for document, text, language in each_document(context, "language")
    }
    candidates = _candidates(context, texts, sentences, definitions)
    scheme, (in_chinese, predicted) = scheme_of(context), _chinese_candidates(context, texts)
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for key, own in [*candidates.items(), *in_chinese.items()]:
        votes[key].update({scheme.vote(t): n for t, n in own.votes.items() if n})
    for seed in seeds:
        candidates.pop(seed.key, None)
        in_chinese.pop(seed.key, None)
    listed = context.read("matching", "dictionary").filter("is_listed")["key"].to_list()
    english = (text for pk, text in texts.items() if pk not in predicted)
    reasons = faults(candidates, listed, english, context.settings.discovery)
    kept = {key: candidates[key].text for key, reason in reasons.items() if not reason}
    dictionary = Dictionary([*listed, *kept])
    for key, own in in_chinese.items():
        if key not in kept:
            candidates[key] = own
            reasons[key] = code_mixed.fault(own.text) if own.votes.total() else "low confidence"
            kept |= {} if reasons[key] else {key: own.text}
    known = {*kept, *(seed.key for seed in seeds)}

    def matches(document: int, text: str) -> list[Span]:
        """In Chinese text the tagger says where a name is, since a string is often part of one."""
        own = [span for span in predicted.get(document, ()) if span.label in known]
        taken = {place for span in own for place in range(span.start, span.end)}
        others = (s for s in dictionary.match(text) if taken.isdisjoint(range(s.start, s.end)))
        return sorted([*own, *others])

    places, long_forms = _find_mentions(context, matches, seeds, definitions, sentences)
    rows = {Identity(seed.key, seed.sense): row for row, seed in enumerate(seeds)}
    for identity in places:
        rows.setdefault(identity, len(rows))
    found = _terms(rows, seeds, kept, places, long_forms, texts)
    terms = tables.table(tables.TERMS, _typed(rows, found, votes, scheme))
    occurrences = (
        (rows[term], *place) for term, found in places.items() for place in found.items()
    )
    defined = {term.key for term in long_forms}
    judged = tables.table(
        tables.CANDIDATES,
        (
            (own.text, reasons[key], own.votes.most_common()[0][0], own.votes.total(), own.chance)
            for key, own in candidates.items()
            if key not in defined
        ),
    ).sort("predictions", descending=True, maintain_order=True)
    context.write("terms", terms)
    context.write("occurrences", tables.table(tables.OCCURRENCES, occurrences))
    context.write("candidates", judged)
    dropped = judged.filter(pl.col("reason") != "", pl.col("predictions") > 0)
    origins = tables.tally(terms["origin"])
    return {
        "new terms": origins.get("discovered", 0),
        "abbreviations": origins.get("abbreviation", 0),
        "mentions": terms["count"].sum(),
        "dropped": tables.tally(dropped["reason"]),
        "examples": tables.examples(dropped, "reason"),
    }


def _predictions(context: Context, language: str) -> pl.DataFrame:
    chosen = context.read("documents").filter(language=language)["id"].implode()
    return context.read("tagging").filter(pl.col("document").is_in(chosen))


def _chinese_candidates(
    context: Context, texts: Mapping[int, str]
) -> tuple[Candidates, dict[int, list[Span]]]:
    """Also each document's likely predictions, labelled with their keys."""
    candidates, likely = Candidates(), defaultdict[int, list[Span]](list)
    least = context.settings.chinese_tagger.threshold
    for document, start, end, label, confidence in _predictions(context, "zh").iter_rows():
        written, own = texts[document][start:end], likely[document]
        candidates.add(
            written, label, confidence if confidence >= least else min(confidence, LIKELY)
        )
        if confidence >= least:
            own.append(Span(start, end, term_key(written)))
    return candidates, dict(likely)


def _candidates(
    context: Context,
    texts: Mapping[int, str],
    sentences: Mapping[int, list[Span]],
    definitions: Definitions,
) -> Candidates:
    candidates, predictions = Candidates(), _predictions(context, "en")
    for (document,), own in predictions.group_by("document", maintain_order=True):
        text = texts[document]
        parsed = sentences[document] if context.settings.discovery.noun_phrases else []
        phrases = [phrase for sentence in parsed for phrase in noun_phrases(text, sentence)]
        for _, start, end, label, confidence in own.iter_rows():
            candidate = candidates.add(text[start:end], label, confidence)
            candidate.is_noun_phrase |= is_noun_phrase(text, Span(start, end), phrases)
    matches, known = context.read("matching"), context.read("matching", "dictionary")
    variants = matches.join(
        known.filter(is_listed=False), on="key", how="semi", maintain_order="left"
    )
    for document, start, end, label, _ in variants.iter_rows():
        candidates.add(texts[document][start:end], label, 1.0).vouched = True
    predicted = tables.spans_by_document(predictions.filter(pl.col("confidence") > LIKELY))
    matched = tables.spans_by_document(matches)
    for document, defined in definitions.items():
        # A long form that ends as a term does is a term too, and of that type.
        type_at = {span.end: span.label for span in predicted[document] + matched[document]}
        for _, (start, end, _) in defined:
            if end in type_at:
                candidates.add(texts[document][start:end], type_at[end], 1.0).vouched = True
    return candidates


def _find_mentions(
    context: Context,
    matches: Callable[[int, str], list[Span]],
    seeds: list[Seed],
    definitions: Definitions,
    sentences: Mapping[int, list[Span]],
) -> tuple[Places, dict[Identity, Identity]]:
    codes: dict[str, dict[str, frozenset[str]]] = defaultdict(dict)
    for seed in seeds:
        codes[seed.key][seed.sense] = frozenset(qualified(*code) for code in seed.codes)
    places: Places = defaultdict(lambda: defaultdict(list))
    long_forms: dict[Identity, Identity] = {}
    for document, text in each_document(context):
        for start, end, term, long_form in link_mentions(
            text, matches(document, text), codes, definitions[document]
        ):
            places[term][document].append(with_sentences(Span(start, end), sentences[document]))
            if long_form:
                long_forms.setdefault(term, long_form)
    return places, long_forms


class Term(NamedTuple):
    text: str
    sense: str
    origin: str
    mentions: int
    long_form: int | None = None
    seed: Seed | None = None


def _terms(
    rows: Mapping[Identity, int],
    seeds: list[Seed],
    discovered: Mapping[str, str],
    places: Places,
    long_forms: Mapping[Identity, Identity],
    texts: Mapping[int, str],
) -> Iterator[Term]:
    for term, row in rows.items():
        count = sum(map(len, places.get(term, {}).values()))
        if row < len(seeds):
            yield Term(seeds[row].text, term.sense, "vocabulary", count, seed=seeds[row])
        elif term in long_forms:
            document, [(start, end, *_), *_] = next(iter(places[term].items()))
            written = texts[document][start:end]
            yield Term(written, term.sense, "abbreviation", count, rows[long_forms[term]])
        elif term.key in discovered:
            yield Term(discovered[term.key], "", "discovered", count)
        else:
            yield Term(term.key, "", "ambiguous", count)


def _typed(
    identities: Iterable[Identity],
    terms: Iterable[Term],
    votes: Mapping[str, Mapping[str, int]],
    scheme: Scheme,
) -> Iterator[tuple]:
    for (key, _), (text, sense, origin, count, long_form, seed) in zip(
        identities, terms, strict=True
    ):
        predicted = {} if sense else votes.get(key, {})
        listed = {scheme.vote(name): 1 for name in seed.types} if seed else {}
        codes, is_heading = (seed.codes, seed.is_heading) if seed else ([], False)
        yield (
            text,
            sense,
            codes,
            count,
            long_form,
            origin,
            json.dumps(predicted),
            is_heading,
            json.dumps(listed),
        )
