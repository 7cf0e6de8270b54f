"""The stage that settles which terms the graph has and where each occurs."""

import json
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from kg.graph.partition import qualified
from kg.text.spans import Span
from mlpipeline.artifacts import Report
from mlpipeline.ner.abbreviations import Definition, find_definitions
from mlpipeline.ner.dictionary import Dictionary
from mlpipeline.ner.discovery import Candidate, Candidates, faults
from mlpipeline.ner.linking import Identity, link_mentions
from mlpipeline.ner.seeds import Seed
from mlpipeline.stages import Context, tables
from mlpipeline.stages.text import each_document, matchable_seeds

Definitions = Mapping[int, list[Definition]]
Places = dict[Identity, dict[int, list[list[int]]]]


def discovery(context: Context) -> Report:
    seeds = list(map(Seed._make, context.read("seeds").iter_rows()))
    texts = dict(context.read("documents").select("id", "text").iter_rows())
    sentences = tables.spans_by_document(context.read("sentences"))
    definitions: Definitions = {
        document: [d for span in sentences[document] for d in find_definitions(text, span)]
        if context.settings.discovery.abbreviations
        else []
        for document, text in each_document(context)
    }
    candidates = _candidates(context, texts, definitions)
    for seed in seeds:
        candidates.pop(seed.key, None)
    spellings = matchable_seeds(context)["text"].to_list()
    reasons = dict(faults(candidates, spellings, texts.values(), context.settings.discovery))
    kept = {key: candidates[key] for key, reason in reasons.items() if not reason}
    dropped = tables.table(
        tables.DROPPED,
        (
            (candidates[k].text, why, candidates[k].votes.total())
            for k, why in reasons.items()
            if why
        ),
    )

    dictionary = Dictionary([*spellings, *(candidate.text for candidate in kept.values())])
    places, long_forms = _find_mentions(context, dictionary, seeds, definitions, sentences)
    rows = {Identity(seed.key, seed.sense): row for row, seed in enumerate(seeds)}
    for identity in places:
        rows.setdefault(identity, len(rows))
    terms = tables.table(tables.TERMS, _terms(rows, seeds, kept, places, long_forms, texts))
    occurrences = (
        (rows[term], *place) for term, found in places.items() for place in found.items()
    )
    context.write("terms", terms)
    context.write("occurrences", tables.table(tables.OCCURRENCES, occurrences))
    context.write("dropped", dropped)
    origins = tables.tally(terms["origin"])
    return {
        "new terms": origins.get("discovered", 0),
        "abbreviations": origins.get("abbreviation", 0),
        "mentions": terms["count"].sum(),
        "dropped": tables.tally(dropped["reason"]),
    }


def _candidates(context: Context, texts: Mapping[int, str], definitions: Definitions) -> Candidates:
    candidates, predictions, matches = (
        Candidates(),
        context.read("tagging"),
        context.read("matching"),
    )
    for document, start, end, label, confidence in predictions.iter_rows():
        candidates.add(texts[document][start:end], label, confidence)
    for document, start, end, label, _ in matches.filter(is_variant=True).iter_rows():
        candidates.add(texts[document][start:end], label, 1.0, vouched=True)
    predicted, matched = tables.spans_by_document(predictions), tables.spans_by_document(matches)
    for document, own in definitions.items():
        # A long form that ends as a term does is a term too, and of that type.
        type_at = {span.end: span.label for span in predicted[document] + matched[document]}
        for _, long in own:
            if long.end in type_at:
                candidates.add(
                    texts[document][long.start : long.end], type_at[long.end], 1.0, vouched=True
                )
    return candidates


def _find_mentions(
    context: Context,
    dictionary: Dictionary,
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
        starts = [sentence.start for sentence in sentences[document]]
        for start, end, term, long_form in link_mentions(
            text, dictionary, codes, definitions[document]
        ):
            first, last = (
                sentences[document][bisect_right(starts, at) - 1] for at in (start, end - 1)
            )
            places[term][document].append([start, end, first.start, last.end])
            if long_form:
                long_forms.setdefault(term, long_form)
    return places, long_forms


def _terms(
    rows: Mapping[Identity, int],
    seeds: list[Seed],
    discovered: Mapping[str, Candidate],
    places: Places,
    long_forms: Mapping[Identity, Identity],
    texts: Mapping[int, str],
) -> Iterator[tuple]:
    for term, row in rows.items():
        count = sum(map(len, places.get(term, {}).values()))
        if row < len(seeds):
            seed = seeds[row]
            votes = json.dumps(Counter(seed.types))
            yield (
                seed.text,
                seed.sense,
                seed.codes,
                count,
                None,
                "vocabulary",
                votes,
                seed.is_heading,
            )
            continue
        document, [(start, end, *_), *_] = next(iter(places[term].items()))
        written = texts[document][start:end]
        if term in long_forms:
            yield (
                written,
                term.sense,
                [],
                count,
                rows[long_forms[term]],
                "abbreviation",
                "{}",
                False,
            )
        elif found := discovered.get(term.key):
            yield found.text, "", [], count, None, "discovered", json.dumps(found.votes), False
        else:
            yield term.key, "", [], count, None, "ambiguous", "{}", False
