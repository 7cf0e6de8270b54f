"""The columns of the tables that stages hand to each other."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl

from kg.text.spans import Span

Schema = dict[str, Any]

MODEL_FOLDER = "model"
EXAMPLES_SHOWN = 12

_CODES = pl.List(pl.List(pl.String))
DOCUMENTS: Schema = {"id": int, "text": str, "title_length": int, "language": str, "side": str}
VOCABULARY: Schema = {"vocabulary": str, "code": str, "text": str, "semantic_type": str}
TYPES: Schema = {"name": str, "broader": str}
RULES: Schema = {"rule": str}  # a kg.text.rules.Rule as JSON
# `meanings` is JSON: the semantic types that each of the gold set's labels stands for.
GOLD_MARKS: Schema = {
    "document": int,
    "spans": pl.List(pl.List(pl.Int64)),
    "labels": pl.List(pl.String),
    "meanings": str,
}
DECISIONS: Schema = {
    "verdict": str,
    "left": str,
    "left_sense": str,
    "right": str,
    "right_sense": str,
}
SEEDS: Schema = {
    "text": str,
    "key": str,
    "sense": str,
    "codes": _CODES,
    "types": pl.List(pl.String),
    "is_heading": bool,
    "fault": str,
}
SPANS: Schema = {"document": int, "start": int, "end": int, "label": str}
MATCHES: Schema = SPANS | {"key": str}
# A key that is not listed is a plural or another spelling of a seed.
DICTIONARY: Schema = {"key": str, "types": pl.List(pl.String), "is_listed": bool}
PREDICTIONS: Schema = SPANS | {"confidence": float}
TRAINED_ON: Schema = {"text_hash": str}
# A gold set's documents. Each sentence and each span is [start, end], and `labels` go with `spans`.
TEXTS: Schema = {
    "document": int,
    "text": str,
    "language": str,
    "sentences": pl.List(pl.List(pl.Int64)),
}
GOLD: Schema = {
    "document": int,
    "held_out": bool,
    "spans": pl.List(pl.List(pl.Int64)),
    "labels": pl.List(pl.String),
}
UNLABELLED: Schema = {"text": str}
ENTITIES: Schema = {"text": str, "types": pl.List(pl.String)}
LABELS: Schema = {"type": str, "label": str}
# A term is known by its row in this table, until publishing gives it its permanent id.
TERMS: Schema = {
    "text": str,
    "sense": str,
    "codes": _CODES,
    "count": int,
    "long_form": int,
    "origin": str,
    "type_votes": str,
    "is_heading": bool,
    "listed_types": str,
}
OCCURRENCES: Schema = {"term": int, "document": int, "spans": pl.List(pl.List(pl.Int64))}
# Every new string that was predicted. One with a reason was dropped.
CANDIDATES: Schema = {"text": str, "reason": str, "type": str, "predictions": int, "chance": float}
QUESTIONS: Schema = {
    "term": str,
    "longer": str,
    "language": str,
    "type": str,
    "reason": str,
    "places": int,
    "chance": float,
    "priority": float,
}
EXAMPLES: Schema = {"text": str, "label": int, "held_out": bool}
GROUPS: Schema = {"group": int}
DOUBTS: Schema = {
    "left": int,
    "right": int,
    "band": str,
    "reason": str,
    "cosine": float,
    "chance": float,
}
# `term` is the row of what was translated. `outcome` is new, found, unchanged or dropped.
TRANSLATIONS: Schema = {
    "term": int,
    "text": str,
    "language": str,
    "back": str,
    "cosine": float,
    "outcome": str,
}


def table(schema: Schema, rows: Iterable[Sequence[Any]]) -> pl.DataFrame:
    columns = list(zip(*rows, strict=True)) or [() for _ in schema]
    return pl.DataFrame(dict(zip(schema, map(list, columns), strict=True)), schema=schema)


def spans_by_document(spans: pl.DataFrame, label: str = "label") -> dict[int, list[Span]]:
    found: dict[int, list[Span]] = defaultdict(list)
    for document, *span in spans.select("document", "start", "end", label).iter_rows():
        found[document].append(Span(*span))
    return found


def tally(column: pl.Series) -> dict[str, int]:
    """How often each value but the empty one occurs, most frequent first."""
    return {value: count for value, count in column.value_counts(sort=True).iter_rows() if value}


def examples(rows: pl.DataFrame, by: str) -> list[tuple[str, list[str]]]:
    """The first texts for each value of a column."""
    return rows.group_by(by, maintain_order=True).agg(pl.col("text").head(EXAMPLES_SHOWN)).rows()
