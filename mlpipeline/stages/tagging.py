"""The stage that runs the tagger over the corpus."""

from collections.abc import Iterator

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


def tagging(context: Context) -> Report:
    folder = context.inputs["tagger"].folder / tables.MODEL_FOLDER
    if not folder.is_dir():
        context.write("tagging", tables.table(tables.PREDICTIONS, []))
        return {"predictions": 0}
    texts = dict(new_documents(context).filter(language="en").select("id", "text").iter_rows())
    sentences = tables.spans_by_document(context.read("sentences"))
    reader, marker = (
        open_tagger(folder, context.settings.tagging.arithmetic),
        Marker(Lexicon.of(folder)),
    )
    rows = (
        (pk, *prediction)
        for pk, words in reader.read_each(texts, sentences, context.progress)
        for prediction in sorted(_predictions(marker.smoothed(texts[pk], words), reader.types))
    )
    found = with_earlier(context, "tagging", tables.table(tables.PREDICTIONS, rows))
    context.write("tagging", found)
    likely = found.filter(found["confidence"] > LIKELY)
    matches = tables.spans_by_document(context.read("matching"))
    unseen = {document: matches[document] for document in english_documents(context, "dev")["id"]}
    scores = count_spans(tables.spans_by_document(likely), unseen).scores
    return {
        "documents tagged": len(texts),
        "predictions": len(likely),
        "against the matches in unseen documents": scores if unseen else {},
    }
