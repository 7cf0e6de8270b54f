"""The stage that runs the tagger over the corpus."""

from collections.abc import Iterator

import polars as pl

from kg.text.spans import count_spans
from mlpipeline.artifacts import Report
from mlpipeline.ner.decoding import LIKELY, Prediction, decode
from mlpipeline.ner.lexicon import Lexicon, Marker
from mlpipeline.ner.networks import open_tagger
from mlpipeline.ner.tagger import Words
from mlpipeline.stages import Context, tables
from mlpipeline.stages.text import english_documents, new_documents, with_earlier

# Predictions from here up are not terms, but may be worth a curator's look.
FAINT = 0.15


def _predictions(words: Words, types: list[str]) -> Iterator[Prediction]:
    likely = decode(words, types)
    yield from likely
    yield from (
        p for p in decode(words, types, FAINT) if not any(p.span.overlaps(q.span) for q in likely)
    )


def _tagged(context: Context, stage: str, documents: pl.DataFrame) -> Iterator[tuple]:
    folder = context.inputs[stage].folder / tables.MODEL_FOLDER
    if not folder.is_dir() or documents.is_empty():
        return
    texts = dict(documents.select("id", "text").iter_rows())
    sentences = tables.spans_by_document(context.read("sentences"))
    reader, marker = (
        open_tagger(folder, context.settings.tagging.arithmetic),
        Marker(Lexicon.of(folder)),
    )
    for pk, words in reader.read_each(texts, sentences, context.progress):
        found = _predictions(marker.smoothed(texts[pk], words), reader.types)
        yield from ((pk, *prediction) for prediction in sorted(found))


def _chinese(context: Context, documents: pl.DataFrame) -> Iterator[tuple]:
    """Where there is gold, it stands for the predictions."""
    if "steps" in context.inputs["chinese_tagger"].report:
        gold = context.read("chinese_tagger", "gold")
        yield from gold.filter(pl.col("document").is_in(documents["id"].implode())).iter_rows()
        marked = context.read("chinese_tagger", "marked")["document"].implode()
        others = documents.filter(~pl.col("id").is_in(marked))
        yield from _tagged(context, "chinese_tagger", others)


def tagging(context: Context) -> Report:
    new = new_documents(context)
    rows = sorted(
        [
            *_tagged(context, "tagger", new.filter(language="en")),
            *_chinese(context, new.filter(language="zh")),
        ]
    )
    found = with_earlier(context, "tagging", tables.table(tables.PREDICTIONS, rows))
    context.write("tagging", found)
    likely = found.filter(found["confidence"] > LIKELY)
    matches = tables.spans_by_document(context.read("matching"))
    stages = {"en": "tagger", "zh": "chinese_tagger"}
    languages = [name for name, own in stages.items() if "steps" in context.inputs[own].report]
    unseen = {document: matches[document] for document in english_documents(context, "dev")["id"]}
    scores = count_spans(tables.spans_by_document(likely), unseen).scores
    return {
        "documents tagged": len(new.filter(pl.col("language").is_in(languages))),
        "predictions": len(likely),
        "against the matches in unseen documents": scores if unseen and "en" in languages else {},
    }
