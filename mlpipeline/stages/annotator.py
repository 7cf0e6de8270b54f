"""The stage that turns matches into distant labels, as BIOS 3.1 does."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping

import polars as pl

from kg.text.spans import Span
from kg.types.scheme import Scheme
from mlpipeline.artifacts import Report
from mlpipeline.ner import decoding
from mlpipeline.ner.examples import Example, examples_in, filled, sample_per_term
from mlpipeline.stages import Context, tables
from mlpipeline.stages.text import english_documents, scheme_of

SHOWN_VETOES = 20

Types = Mapping[str, list[str]]  # by key


def _examples(context: Context, texts: Mapping[int, str], types: Types) -> Iterator[Example]:
    """Terms of several words seldom have an everyday meaning, so their types can be trusted."""
    draw, sentences = (
        random.Random(context.settings.seed),
        tables.spans_by_document(context.read("sentences")),
    )
    matches = tables.spans_by_document(context.read("matching"), label="key")
    for pk, text in texts.items():
        spans = [
            m._replace(label=draw.choice(types[m.label])) for m in matches[pk] if " " in m.label
        ]
        for each in examples_in(text, sentences[pk], spans):
            yield each._replace(spans=filled(each.spans, [Span(0, len(each.text))]))


def _predicted_types(context: Context, types: Types) -> tuple[dict[tuple[int, int], str], Report]:
    """By document and start, for every match in an English document."""
    settings, seed = context.settings, context.settings.seed
    training = dict(english_documents(context, "train").select("id", "text").iter_rows())
    labelled = list(_examples(context, training, types))
    examples = sample_per_term(labelled, settings.tagger.sentences_per_term, seed)
    if len({span.label for example in examples for span in example.mentions}) < 2:
        return {}, {"note": "Terms of several words show under two types, so no match is vetoed."}
    from mlpipeline.stages.tagger import new_model, train

    model = new_model(context, examples)
    own = settings.tagger.model_copy(update={"steps": settings.annotator.steps, "swap_share": 0})
    losses = train(context, model, examples, {}, own)
    tagger, predicted = model.tagger(), {}
    sentences, matches = (
        tables.spans_by_document(context.read(n)) for n in ("sentences", "matching")
    )
    texts = dict(english_documents(context).select("id", "text").iter_rows())
    cuts = {pk: [s for s in sentences[pk] if any(map(s.overlaps, matches[pk]))] for pk in texts}
    for pk, words in tagger.read_each(texts, cuts, context.progress):
        for match in matches[pk]:
            chances = words.chances[decoding.within(words, match), 3:].sum(axis=0)
            predicted[pk, match.start] = tagger.types[int(chances.argmax())]
    report = {"sentences": len(examples), "steps": len(losses), "losses": losses}
    return predicted, report | {"types": tagger.types}


def _fitting(recorded: list[str], predicted: str, learned: set[str], scheme: Scheme) -> str | None:
    """The recorded type in the predicted group. A group that was never learned cannot be vetoed."""
    fitting = [name for name in recorded if scheme.group(name) == scheme.group(predicted)]
    fitting = fitting or [name for name in recorded if scheme.group(name) not in learned]
    return predicted if predicted in fitting else next(iter(fitting), None)


def annotator(context: Context) -> Report:
    settings, scheme, matches = (
        context.settings.annotator,
        scheme_of(context),
        context.read("matching"),
    )
    types = dict(context.read("matching", "dictionary").select("key", "types").iter_rows())
    predicted, report = _predicted_types(context, types) if settings.steps else ({}, {})
    learned = set(map(scheme.group, report.pop("types", ())))
    holding = dict(matches.group_by("key").agg(pl.col("document").n_unique()).iter_rows())
    documents, draw = (
        context.inputs["documents"].report["rows"],
        random.Random(context.settings.seed),
    )
    rows, vetoed, thinned = [], Counter[str](), 0
    for pk, start, end, label, key in matches.select(*tables.SPANS, "key").iter_rows():
        if (pk, start) in predicted:
            label = _fitting(types[key], predicted[pk, start], learned, scheme)
        if label is None:
            vetoed[key] += 1
        elif settings.thin_frequent and draw.random() < holding[key] / documents:
            thinned += 1
        else:
            rows.append((pk, start, end, label))
    context.write("annotator", tables.table(tables.SPANS, rows))
    return report | {
        "labels": len(rows),
        "vetoed": vetoed.total(),
        "thinned out": thinned,
        "most vetoed": vetoed.most_common(SHOWN_VETOES),
    }
