"""The stage that trains the tagger on a gold set and scores it on the held-out documents."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from kg.text.spans import Span, count_spans
from mlpipeline.artifacts import Report
from mlpipeline.ner.examples import examples_in, some_empty
from mlpipeline.ner.lexicon import Lexicon, Marker
from mlpipeline.ner.networks import open_tagger
from mlpipeline.stages import Context, tables
from mlpipeline.stages.tagger import new_model, save, train


class Document(NamedTuple):
    text: str
    sentences: list[Span]
    spans: list[Span]


def _documents(table: pl.DataFrame) -> Iterator[Document]:
    for text, sentences, spans, labels in table.drop("held_out").iter_rows():
        labelled = [Span(a, b, label) for (a, b), label in zip(spans, labels, strict=True)]
        yield Document(text, [Span(*ends) for ends in sentences], labelled)


def tagger(context: Context) -> Report:
    gold = context.read("gold")
    training, unseen = gold.filter(held_out=False), list(_documents(gold.filter(held_out=True)))
    examples = [e for each in _documents(training) for e in examples_in(*each, is_trusted=True)]
    names: dict[str, set[str]] = defaultdict(set)
    for text, spans, _ in examples:
        for span in spans:
            names[span.label].add(text[span.start : span.end])
    marked = [example for example in examples if example.spans]
    examples, settings = (
        marked + some_empty(examples, marked, context.settings.seed),
        context.settings.tagger,
    )
    model = new_model(context, examples)
    losses = train(context, model, examples, {label: sorted(own) for label, own in names.items()})
    lexicon = Lexicon(**settings.model_dump(include={"threshold", "consistency", "abbreviations"}))
    save(context, model, lexicon, training["text"])
    report: Report = {"sentences": len(examples), "types": len(names), "steps": len(losses)}
    report |= {
        "losses": losses,
        "training documents": len(training),
        "held-out documents": len(unseen),
    }
    if not unseen:
        return report
    reader, marker = open_tagger(context.output / tables.MODEL_FOLDER), Marker(lexicon)
    texts, sentences = (dict(enumerate(column)) for column in list(zip(*unseen, strict=True))[:2])
    predicted = {
        n: marker.mentions(texts[n], sentences[n], words, reader.types)
        for n, words in reader.read_each(texts, sentences, context.progress)
    }
    wanted = {n: document.spans for n, document in enumerate(unseen)}
    scores = []
    for label in [None, *sorted({*names, *(s.label for d in unseen for s in d.spans)})]:
        counts = count_spans(predicted, wanted, label)
        rounded = {name: round(value, 4) for name, value in counts.scores.items()}
        scores.append({"label": label or "", **rounded, "spans": counts.correct + counts.missed})
    return report | {"scores": scores}
