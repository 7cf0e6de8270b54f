"""What changed between two releases, worked out from their Parquet tables alone."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from kg.exporting import row_writer, text_file

COLUMNS = ["change", "concept_id", "term", "before", "after"]
TERM = ["term", "language", "sense"]
RELATION = ["head", "relation", "tail", "source"]


def _differences(old: Path, new: Path) -> Iterator[tuple[str, pl.LazyFrame]]:
    def both(table: str) -> list[pl.LazyFrame]:
        return [pl.scan_parquet(folder / f"{table}.parquet", glob=False) for folder in (old, new)]

    def shown(rows: pl.LazyFrame, before: str = "", after: str = "") -> pl.LazyFrame:
        sides = {"before": before, "after": after}
        values = {side: pl.col(name) if name else pl.lit("") for side, name in sides.items()}
        return rows.select("concept_id", "term", **values).sort("concept_id", "term")

    was, now = (
        table.filter(pl.col("terms") > 0).select(
            "concept_id",
            pl.col("types").list.join("|"),
            "status",
            pl.col("definition").fill_null(""),
            term="preferred_term",
        )
        for table in both("concepts")
    )
    yield "concepts added", shown(now.join(was, on="concept_id", how="anti"))
    heirs = both("retired")[1].select("concept_id", "replaced_by")
    gone = was.join(now, on="concept_id", how="anti").join(heirs, on="concept_id", how="left")
    yield "concepts merged", shown(gone.drop_nulls("replaced_by"), after="replaced_by")
    yield "concepts removed", shown(gone.filter(pl.col("replaced_by").is_null()))
    kept = now.join(was, on="concept_id", suffix="_was")
    for change, column in (
        ("concepts renamed", "term"),
        ("concepts retyped", "types"),
        ("statuses changed", "status"),
        ("definitions changed", "definition"),
    ):
        differing = kept.filter(pl.col(column) != pl.col(f"{column}_was"))
        yield change, shown(differing, f"{column}_was", column)

    was, now = (table.select("concept_id", *TERM) for table in both("terms"))
    yield "terms added", shown(now.join(was, on=TERM, how="anti"))
    yield "terms removed", shown(was.join(now, on=TERM, how="anti"))
    moved = now.join(was, on=TERM, suffix="_was").filter(
        pl.col("concept_id") != pl.col("concept_id_was")
    )
    yield "terms moved", shown(moved, "concept_id_was", "concept_id")

    def stated(rows: pl.LazyFrame) -> pl.LazyFrame:
        said = pl.format("{} {} ({})", *RELATION[1:])
        return rows.select(concept_id="head", said=said).with_columns(term=pl.lit(""))

    was, now = both("relations")
    yield "relations added", shown(stated(now.join(was, on=RELATION, how="anti")), after="said")
    yield "relations removed", shown(stated(was.join(now, on=RELATION, how="anti")), "said")


def write_changes(old: Path, new: Path, path: Path) -> dict[str, int]:
    """List every change in a TSV file, and return how many there are of each kind."""
    counts = {}
    with text_file(path) as file:
        write = row_writer(file, COLUMNS, Counter())
        for change, query in _differences(old, new):
            rows = query.collect(engine="streaming")
            counts[change] = rows.height
            for row in rows.iter_rows():
                write((change, *row))
    return counts
