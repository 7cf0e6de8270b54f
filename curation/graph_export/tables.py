"""The graph as four tables, in TSV or in Parquet."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any

from curation.graph_export.cells import piped
from curation.graph_export.records import GraphRecords
from kg import database
from kg.annotated.records import Losses
from kg.exporting import row_writer, text_file

# Few rows are held as Python objects, which the garbage collector would go over again and again.
ROWS_PER_FRAME = 2000
FRAMES_PER_PART = 25
TABLES: dict[str, dict[str, Any]] = {
    "terms": {
        "concept_id": str, "term": str, "language": str, "preferred": bool, "count": int,
        "origin": str, "sense": str, "checked": bool,
    },
    "concepts": {
        "concept_id": str, "preferred_term": str, "types": list[str], "xrefs": list[str],
        "terms": int, "count": int, "status": str, "replaced_by": str, "definition": str,
    },
    "relations": {"head": str, "relation": str, "tail": str, "source": str},
    "retired": {"concept_id": str, "term": str, "replaced_by": str},
}  # fmt: skip
_WORDS = {True: "true", False: "false"}


def _rows(graph: GraphRecords) -> Iterator[tuple[str, tuple[Any, ...]]]:
    for concept in graph.concepts():
        id_, codes = concept.id, sorted({code for _, code in concept.codes})
        size = len(concept.terms)
        said = (text or None for text in (concept.status, concept.replaced_by, concept.definition))
        yield "concepts", (id_, concept.name, concept.types, codes, size, concept.mentions, *said)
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
                row = (*row[:3], _WORDS[row[3]], *row[4:7], _WORDS[row[7]])
            elif name == "concepts":
                row = (*row[:2], piped(row[2], losses), piped(row[3], losses), *row[4:])
            writers[name](row)


def _frames(chunk: list[tuple[str, tuple[Any, ...]]]) -> dict[str, Any]:
    """These rows as a frame for each table."""
    import polars as pl

    def column(values: list[Any], kind: Any) -> pl.Series:
        if kind == list[str]:  # Given lists, polars would make a series of each, slowly.
            return pl.Series([json.dumps(values)]).str.json_decode(pl.List(pl.List(str)))[0]
        return pl.Series(values, dtype=kind)

    frames = {}
    for name, schema in TABLES.items():
        rows = [row for table, row in chunk if table == name]
        frames[name] = pl.DataFrame(
            {c: column([row[n] for row in rows], schema[c]) for n, c in enumerate(schema)}
        )
    return frames


def write_parquet(graph: GraphRecords, folder: Path, losses: Losses) -> None:
    """polars cannot append to a file, so parts are written and then streamed into one."""
    import polars as pl

    # An empty chunk first, so that even an empty graph has its tables.
    frames = map(_frames, chain([[]], database.chunks(_rows(graph), ROWS_PER_FRAME)))
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        parts: dict[str, list[Path]] = {name: [] for name in TABLES}
        for batch in database.chunks(frames, FRAMES_PER_PART):
            for name, paths in parts.items():
                paths.append(Path(scratch, f"{name}-{len(paths)}"))
                pl.concat(each[name] for each in batch).write_parquet(paths[-1])
        for name, paths in parts.items():
            pl.scan_parquet(paths, glob=False).sink_parquet(folder / f"{name}.parquet")
