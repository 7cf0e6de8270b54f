"""The graph as four tables, in TSV or in Parquet."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from curation.graph_export.cells import piped
from curation.graph_export.records import GraphRecords
from kg import database
from kg.annotated.records import Losses
from kg.exporting import row_writer, text_file

ROWS_PER_PART = 100_000
TABLES: dict[str, dict[str, Any]] = {
    "terms": {
        "concept_id": str, "term": str, "language": str, "preferred": bool, "count": int,
        "origin": str, "sense": str,
    },
    "concepts": {
        "concept_id": str, "preferred_term": str, "types": list[str], "xrefs": list[str],
        "terms": int, "count": int,
    },
    "relations": {"head": str, "relation": str, "tail": str, "source": str},
    "retired": {"concept_id": str, "term": str, "replaced_by": str},
}  # fmt: skip


def _rows(graph: GraphRecords) -> Iterator[tuple[str, tuple[Any, ...]]]:
    for concept in graph.concepts():
        id_, codes = concept.id, sorted({code for _, code in concept.codes})
        size = len(concept.terms)
        yield "concepts", (id_, concept.name, concept.types, codes, size, concept.mentions)
        for term in concept.terms:
            yield "terms", (id_, *term[1:])
        for relation in concept.relations:
            yield "relations", (id_, relation.name, relation.tail, relation.source.value)
    for retired in graph.retired():
        yield "retired", (retired.id, retired.name, retired.replaced_by or None)


def write_tsv(graph: GraphRecords, folder: Path, losses: Losses) -> None:
    with ExitStack() as files:
        writers = {
            name: row_writer(
                files.enter_context(text_file(folder / f"{name}.tsv")), list(columns), losses
            )
            for name, columns in TABLES.items()
        }
        for name, row in _rows(graph):
            if name == "terms":
                row = (*row[:3], "true" if row[3] else "false", *row[4:])
            elif name == "concepts":
                row = (*row[:2], piped(row[2], losses), piped(row[3], losses), *row[4:])
            writers[name](row)


def write_parquet(graph: GraphRecords, folder: Path, losses: Losses) -> None:
    """polars cannot append to a file, so parts are written and then streamed into one."""
    import polars as pl

    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        parts: dict[str, list[Path]] = {name: [] for name in TABLES}

        def write_parts(chunk: list[tuple[str, tuple[Any, ...]]]) -> None:
            for name, schema in TABLES.items():
                parts[name].append(Path(scratch, f"{name}-{len(parts[name])}"))
                rows = [row for table, row in chunk if table == name]
                pl.DataFrame(rows, schema, orient="row").write_parquet(parts[name][-1])

        write_parts([])
        for chunk in database.chunks(_rows(graph), ROWS_PER_PART):
            write_parts(chunk)
        for name, paths in parts.items():
            pl.scan_parquet(paths, glob=False).sink_parquet(folder / f"{name}.parquet")
