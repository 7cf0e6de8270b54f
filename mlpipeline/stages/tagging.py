"""The stages that train the tagger on distant labels and run it over the corpus."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

import polars as pl
import torch

from curation.verdicts import Verdict
from kg.text.keys import language_of, term_key
from kg.text.spans import Span, count_spans
from mlpipeline.artifacts import Report
from mlpipeline.ner.tagger import Tagger
from mlpipeline.ner.training import Example, sample_per_term, train_tagger
from mlpipeline.stages import Context, tables

MODEL_FOLDER = "model"


def _english_documents(context: Context, *sides: str) -> pl.DataFrame:
    documents = context.read("documents").filter(language="en")
    return documents.filter(pl.col("side").is_in(sides)) if sides else documents


def _labelled_sentences(context: Context) -> Iterator[Example]:
    decisions = context.read("decisions").filter(verdict=Verdict.NOT_A_TERM.value)
    rejected = set(map(term_key, decisions.filter(left_sense="")["left"]))
    sentences = tables.spans_by_document(context.read("sentences"))
    matches = tables.spans_by_document(context.read("matching"))
    for document, text in _english_documents(context, "train").select("id", "text").iter_rows():
        own = [m for m in matches[document] if term_key(text[m.start : m.end]) not in rejected]
        for start, end, _ in sentences[document]:
            inside = own[bisect_left(own, (start,)) : bisect_left(own, (end,))]
            if inside and inside[-1].end <= end:
                spans = [Span(m.start - start, m.end - start, m.label) for m in inside]
                yield Example(text[start:end], spans)


def _names_by_type(context: Context) -> dict[str, list[str]]:
    names = defaultdict(list)
    for key, types in context.read("seeds").filter(fault="").select("key", "types").iter_rows():
        if ", " not in key and language_of(key) == "en":
            names[types[0]].append(key)
    return names


def tagger(context: Context) -> Report:
    settings, seed = context.settings.tagger, context.settings.seed
    examples = sample_per_term(
        list(_labelled_sentences(context)), settings.sentences_per_term, seed
    )
    if not examples or not settings.steps:
        cause = (
            "tagger.steps is 0" if examples else "no English training document holds a seed term"
        )
        return {"note": f"No tagger was trained and only seeds are found: {cause}."}
    torch.manual_seed(seed)
    types = sorted({span.label for example in examples for span in example.spans})
    model = Tagger(settings.model, types, settings.layers)
    losses = train_tagger(
        model, examples, _names_by_type(context), settings, seed, context.progress
    )
    model.save(context.output / MODEL_FOLDER)
    return {"sentences": len(examples), "types": len(types), "steps": len(losses), "losses": losses}


def tagging(context: Context) -> Report:
    folder = context.inputs["tagger"].folder / MODEL_FOLDER
    if not folder.is_dir():
        context.write("tagging", tables.table(tables.PREDICTIONS, []))
        return {"predictions": 0}
    texts = dict(_english_documents(context).select("id", "text").iter_rows())
    sentences = context.read("sentences").filter(pl.col("document").is_in(list(texts))).rows()
    predicted = Tagger(folder).predict(
        [texts[document][start:end] for document, start, end, _ in sentences], context.progress
    )
    found = tables.table(
        tables.PREDICTIONS,
        (
            (document, offset + p.start, offset + p.end, p.label, p.confidence)
            for (document, offset, *_), predictions in zip(sentences, predicted, strict=True)
            for p in predictions
        ),
    )
    context.write("tagging", found)
    matches = tables.spans_by_document(context.read("matching"))
    unseen = {document: matches[document] for document in _english_documents(context, "dev")["id"]}
    counts = count_spans(tables.spans_by_document(found), unseen)
    scores = {name: getattr(counts, name) for name in ("precision", "recall", "f1")}
    return {
        "predictions": len(found),
        "against the matches in unseen documents": scores if unseen else {},
    }
