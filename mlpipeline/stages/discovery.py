"""The stage that settles which terms the graph has and where each occurs."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

import polars as pl

from kg.graph.partition import qualified
from kg.types.scheme import Scheme
from mlpipeline.artifacts import Report
from mlpipeline.ner import code_mixed
from mlpipeline.ner.discovery import Candidates, faults
from mlpipeline.ner.linking import Identity
from mlpipeline.ner.seeds import Seed
from mlpipeline.stages import Context, tables
from mlpipeline.stages.mentions import Finding, Gathering, count_spellings
from mlpipeline.stages.shards import over_shards
from mlpipeline.stages.text import scheme_of


class Met(NamedTuple):
    rows: dict[Identity, int]
    mentions: Counter[Identity]
    abbreviations: dict[Identity, tuple[Identity, str]]


def discovery(context: Context) -> Report:
    seeds, scheme = list(map(Seed._make, context.read("seeds").iter_rows())), scheme_of(context)
    dictionary, candidates, in_chinese = (
        context.read("matching", "dictionary"),
        Candidates(),
        Candidates(),
    )
    listed, variants = (dictionary.filter(is_listed=own)["key"].to_list() for own in (True, False))
    for english, chinese in over_shards(context, Gathering(set(variants))):
        candidates.absorb(english)
        in_chinese.absorb(chinese)
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for key, own in [*candidates.items(), *in_chinese.items()]:
        votes[key].update({scheme.vote(t): n for t, n in own.votes.items() if n})
    for seed in seeds:
        candidates.pop(seed.key, None)
        in_chinese.pop(seed.key, None)
    reasons = faults(
        candidates,
        listed,
        lambda census: over_shards(context, partial(count_spellings, census)),
        context.settings.discovery,
    )
    kept = {key: candidates[key].text for key, reason in reasons.items() if not reason}
    matched = [*listed, *kept]
    for key, own in in_chinese.items():
        if key not in kept:
            candidates[key] = own
            reasons[key] = code_mixed.fault(own.text) if own.votes.total() else "low confidence"
            kept |= {} if reasons[key] else {key: own.text}
    found = _write_occurrences(context, seeds, matched, kept)
    terms = tables.table(
        tables.TERMS, _typed(found.rows, _terms(found, seeds, kept), votes, scheme)
    )
    defined = {term.key for term in found.abbreviations}
    judged = tables.table(
        tables.CANDIDATES,
        (
            (own.text, reasons[key], own.votes.most_common()[0][0], own.votes.total(), own.chance)
            for key, own in candidates.items()
            if key not in defined
        ),
    ).sort("predictions", descending=True, maintain_order=True)
    context.write("terms", terms)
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


def _write_occurrences(
    context: Context, seeds: list[Seed], matched: list[str], kept: Iterable[str]
) -> Met:
    """A term that is no seed gets its row when it is first met."""
    codes: dict[str, dict[str, frozenset[str]]] = defaultdict(dict)
    for seed in seeds:
        codes[seed.key][seed.sense] = frozenset(qualified(*code) for code in seed.codes)
    met = Met({Identity(seed.key, seed.sense): n for n, seed in enumerate(seeds)}, Counter(), {})

    def parts() -> Iterator[pl.DataFrame]:
        for found in over_shards(context, Finding(matched, {*kept, *codes}, codes)):
            rows = []
            for (term, document), spans in found.places.items():
                rows.append((met.rows.setdefault(term, len(met.rows)), document, spans))
                met.mentions[term] += len(spans)
            for term, first in found.abbreviations.items():
                met.abbreviations.setdefault(term, first)
            yield tables.table(tables.OCCURRENCES, rows)

    context.write_parts("occurrences", parts())
    return met


class Term(NamedTuple):
    text: str
    sense: str
    origin: str
    mentions: int
    long_form: int | None = None
    seed: Seed | None = None


def _terms(met: Met, seeds: list[Seed], discovered: Mapping[str, str]) -> Iterator[Term]:
    for term, row in met.rows.items():
        count = met.mentions[term]
        if row < len(seeds):
            yield Term(seeds[row].text, term.sense, "vocabulary", count, seed=seeds[row])
        elif term in met.abbreviations:
            long_form, written = met.abbreviations[term]
            yield Term(written, term.sense, "abbreviation", count, met.rows[long_form])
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
