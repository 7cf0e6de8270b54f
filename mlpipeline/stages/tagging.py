"""The stages that train the tagger on distant labels and run it over the corpus."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import polars as pl
import torch

from curation.verdicts import Verdict
from kg.readers.corpora import Text
from kg.text.keys import language_of, term_key
from kg.text.spans import count_spans
from mlpipeline.artifacts import Report
from mlpipeline.ner.tagger import Tagger
from mlpipeline.ner.training import Example, examples_in, sample_per_term, train_tagger
from mlpipeline.stages import Context, tables


def _english_documents(context: Context, *sides: str) -> pl.DataFrame:
    documents = context.read("documents").filter(language="en")
    return documents.filter(pl.col("side").is_in(sides)) if sides else documents


def _labelled_sentences(context: Context, documents: pl.DataFrame) -> Iterator[Example]:
    decisions = context.read("decisions").filter(verdict=Verdict.NOT_A_TERM.value)
    rejected = set(map(term_key, decisions.filter(left_sense="")["left"]))
    sentences = tables.spans_by_document(context.read("sentences"))
    matches = tables.spans_by_document(context.read("matching"))
    for document, text in documents.select("id", "text").iter_rows():
        own = [m for m in matches[document] if term_key(text[m.start : m.end]) not in rejected]
        yield from (found for found in examples_in(text, sentences[document], own) if found.spans)


def _names_by_type(context: Context) -> dict[str, list[str]]:
    names = defaultdict(list)
    for key, types in context.read("seeds").filter(fault="").select("key", "types").iter_rows():
        if ", " not in key and language_of(key) == "en":
            names[types[0]].append(key)
    return names


def fit(
    context: Context,
    examples: Sequence[Example],
    names: Mapping[str, Sequence[str]],
    texts: pl.Series,
) -> tuple[Tagger, Report]:
    """Train and save a tagger. `texts` are the documents that its examples may come from."""
    settings, seed = context.settings.tagger, context.settings.seed
    torch.manual_seed(seed)
    types = sorted({span.label for example in examples for span in example.spans})
    model = Tagger(settings.model, types, settings.layers)
    losses = train_tagger(model, examples, names, settings, seed, context.progress)
    model.save(context.output / tables.MODEL_FOLDER)
    hashes = ([Text("", text).hash] for text in texts)
    context.write("trained_on", tables.table(tables.TRAINED_ON, hashes))
    report = {"sentences": len(examples), "types": len(types), "steps": len(losses)}
    return model, report | {"losses": losses}


def tagger(context: Context) -> Report:
    settings, documents = context.settings.tagger, _english_documents(context, "train")
    labelled = list(_labelled_sentences(context, documents))
    examples = sample_per_term(labelled, settings.sentences_per_term, context.settings.seed)
    if not examples or not settings.steps:
        cause = (
            "tagger.steps is 0" if examples else "no English training document holds a seed term"
        )
        return {"note": f"No tagger was trained and only seeds are found: {cause}."}
    return fit(context, examples, _names_by_type(context), documents["text"])[1]


def tagging(context: Context) -> Report:
    folder = context.inputs["tagger"].folder / tables.MODEL_FOLDER
    if not folder.is_dir():
        context.write("tagging", tables.table(tables.PREDICTIONS, []))
        return {"predictions": 0}
    texts = dict(_english_documents(context).select("id", "text").iter_rows())
    sentences = tables.spans_by_document(context.read("sentences"))
    cuts = [sentences[document] for document in texts]
    readings = Tagger(folder).read(list(texts.values()), cuts, context.progress)
    rows = ((pk, *p) for pk, own in zip(texts, readings, strict=True) for p in own.predictions)
    found = tables.table(tables.PREDICTIONS, rows)
    context.write("tagging", found)
    matches = tables.spans_by_document(context.read("matching"))
    unseen = {document: matches[document] for document in _english_documents(context, "dev")["id"]}
    scores = count_spans(tables.spans_by_document(found), unseen).scores
    return {
        "predictions": len(found),
        "against the matches in unseen documents": scores if unseen else {},
    }
