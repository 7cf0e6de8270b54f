"""The stage that trains the tagger on a gold set and scores it on the held-out documents."""

import random
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from kg.text.spans import Span, count_spans
from mlpipeline.artifacts import Report
from mlpipeline.ner.training import Example, examples_in
from mlpipeline.stages import Context
from mlpipeline.stages.tagging import fit

# Most of a patent names nothing. More of it than this would use up the steps and teach little.
EMPTY_CHARACTERS_PER_MARKED = 0.5


class Document(NamedTuple):
    text: str
    sentences: list[Span]
    spans: list[Span]


def _documents(table: pl.DataFrame) -> Iterator[Document]:
    for text, sentences, spans, labels in table.drop("held_out").iter_rows():
        labelled = [Span(a, b, label) for (a, b), label in zip(spans, labels, strict=True)]
        yield Document(text, [Span(*ends) for ends in sentences], labelled)


def _balanced(examples: list[Example], seed: int) -> list[Example]:
    kept = [example for example in examples if example.spans]
    empty = [example for example in examples if example.text.strip() and not example.spans]
    room = EMPTY_CHARACTERS_PER_MARKED * sum(len(example.text) for example in kept)
    for example in random.Random(seed).sample(empty, len(empty)):
        if (room := room - len(example.text)) < 0:
            break
        kept.append(example)
    return kept


def tagger(context: Context) -> Report:
    gold = context.read("gold")
    training, unseen = gold.filter(held_out=False), list(_documents(gold.filter(held_out=True)))
    examples = [example for each in _documents(training) for example in examples_in(*each)]
    names: dict[str, set[str]] = defaultdict(set)
    for text, spans in examples:
        for span in spans:
            names[span.label].add(text[span.start : span.end])
    swaps = {label: sorted(own) for label, own in names.items()}
    model, report = fit(
        context, _balanced(examples, context.settings.seed), swaps, training["text"]
    )
    report |= {"training documents": len(training), "held-out documents": len(unseen)}
    if not unseen:
        return report
    readings = model.read([d.text for d in unseen], [d.sentences for d in unseen], context.progress)
    predicted = {n: reading.spans for n, reading in enumerate(readings)}
    wanted = {n: document.spans for n, document in enumerate(unseen)}
    scores = []
    for label in [None, *sorted({*names, *(s.label for d in unseen for s in d.spans)})]:
        counts = count_spans(predicted, wanted, label)
        rounded = {name: round(value, 4) for name, value in counts.scores.items()}
        scores.append({"label": label or "", **rounded, "spans": counts.correct + counts.missed})
    return report | {"scores": scores}
