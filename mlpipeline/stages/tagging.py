"""The stage that runs the tagger over the corpus."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field

import polars as pl

from kg.text.spans import Counts, count_spans
from mlpipeline.artifacts import Report
from mlpipeline.ner.decoding import LIKELY, Prediction, decode
from mlpipeline.ner.lexicon import Lexicon, Marker
from mlpipeline.ner.networks import open_tagger
from mlpipeline.ner.tagger import Tagger, Words
from mlpipeline.stages import Context, tables
from mlpipeline.stages.text import (
    Counted,
    english_documents,
    new_documents,
    with_earlier,
    write_counted,
)

# Predictions from here up are not terms, but may be worth a curator's look.
FAINT = 0.15


def _predictions(words: Words, types: list[str]) -> Iterator[Prediction]:
    likely = decode(words, types)
    yield from likely
    yield from (
        p for p in decode(words, types, FAINT) if not any(p.span.overlaps(q.span) for q in likely)
    )


@dataclass
class _Tagging:
    opened: dict[str, tuple[Tagger, Marker]] = field(default_factory=dict)  # by stage

    def _tagged(self, shard: Context, stage: str, documents: pl.DataFrame) -> Iterator[tuple]:
        folder = shard.inputs[stage].folder / tables.MODEL_FOLDER
        if not folder.is_dir() or documents.is_empty():
            return
        if stage not in self.opened:
            arithmetic = shard.settings.tagging.arithmetic
            self.opened[stage] = open_tagger(folder, arithmetic), Marker(Lexicon.of(folder))
        (reader, marker), texts = self.opened[stage], dict(documents.select("id", "text").rows())
        sentences = tables.spans_by_document(shard.read("sentences"))
        for pk, words in reader.read_each(texts, sentences, shard.progress):
            found = _predictions(marker.smoothed(texts[pk], words), reader.types)
            yield from ((pk, *prediction) for prediction in sorted(found))

    def _chinese(self, shard: Context, documents: pl.DataFrame) -> Iterator[tuple]:
        """Where there is gold, it stands for the predictions."""
        if "zh" in _languages(shard):
            gold = shard.read("chinese_tagger", "gold")
            yield from gold.filter(pl.col("document").is_in(documents["id"].implode())).iter_rows()
            marked = shard.read("chinese_tagger", "marked")["document"].implode()
            others = documents.filter(~pl.col("id").is_in(marked))
            yield from self._tagged(shard, "chinese_tagger", others)

    def __call__(self, shard: Context) -> Counted:
        new = new_documents(shard)
        rows = [
            *self._tagged(shard, "tagger", new.filter(language="en")),
            *self._chinese(shard, new.filter(language="zh")),
        ]
        found = with_earlier(shard, "tagging", tables.table(tables.PREDICTIONS, sorted(rows)))
        likely = found.filter(found["confidence"] > LIKELY)
        matches = tables.spans_by_document(shard.read("matching"))
        unseen = {pk: matches[pk] for pk in english_documents(shard, "dev")["id"]}
        return found, asdict(count_spans(tables.spans_by_document(likely), unseen)) | {
            "tagged": len(new.filter(pl.col("language").is_in(_languages(shard)))),
            "likely": len(likely),
            "unseen": len(unseen),
        }


def _languages(context: Context) -> list[str]:
    """Those that have a tagger."""
    stages = {"en": "tagger", "zh": "chinese_tagger"}
    return [name for name, own in stages.items() if "steps" in context.inputs[own].report]


def tagging(context: Context) -> Report:
    totals = write_counted(context, "tagging", _Tagging())
    scores = Counts(totals["correct"], totals["spurious"], totals["missed"]).scores
    is_scored = totals["unseen"] and "en" in _languages(context)
    note = "The tagger marked nothing, so only seeds are found. It may need more training steps."
    return ({"note": note} if totals["tagged"] and not totals["likely"] else {}) | {
        "documents tagged": totals["tagged"],
        "predictions": totals["likely"],
        "against the matches in unseen documents": scores if is_scored else {},
    }
