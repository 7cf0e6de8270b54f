"""Writes annotated documents in any of the formats, and counts what the format cannot hold."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from kg.annotated import bioc_files, brat, conll, json_lines, label_studio, pubtator, yedda
from kg.annotated.records import RELATIONS, Annotated, Losses

MAX_FILE_NAME_BYTES = 150

WriteOne = Callable[[Annotated, Losses], str]
WriteAll = Callable[[Iterable[Annotated], Losses], Iterator[str]]


class Format(NamedTuple):
    suffix: str  # empty for a folder with files for each document
    write: WriteAll
    holds: str = ""  # which of the details below


def _each(write: WriteOne) -> WriteAll:
    return lambda records, losses: (write(record, losses) for record in records)


_EVERYTHING = "id date concept comment origin relations symmetry"
FORMATS = {
    "jsonl": Format(".jsonl", _each(json_lines.write), "id relations symmetry"),
    "conll": Format(".conll", _each(conll.write)),
    "pubtator": Format(".pubtator", _each(pubtator.write), "id concept relations"),
    "bioc-xml": Format(".xml", bioc_files.write_xml, _EVERYTHING),
    "bioc-json": Format(".json", bioc_files.write_json, _EVERYTHING),
    "brat": Format("", _each(brat.write), "id concept comment relations symmetry"),
    "yedda": Format("", _each(yedda.write), "id"),
    "doccano": Format(".jsonl", json_lines.write_doccano, "id relations"),
    "label-studio": Format(".json", label_studio.write, "id comment origin relations symmetry"),
}


# What a format may not hold: its name in `holds`, how the loss is told, and how many a record has.
_DETAILS: list[tuple[str, str, Callable[[Annotated], int]]] = [
    ("id", "document ids", lambda record: 1),
    ("date", "document dates", lambda record: bool(record.date)),
    ("concept", "links to concepts", lambda r: sum(bool(m.concept) for m in r.marks or ())),
    ("comment", "comments", lambda r: sum(bool(m.comment) for m in r.marks or ())),
    (
        "origin",
        "notes that a span was a suggestion",
        lambda r: sum(m.origin in label_studio.MACHINES for m in r.marks or ()),
    ),
    ("relations", RELATIONS, lambda record: len(record.relations)),
    (
        "symmetry",
        "notes that a relation is symmetric",
        lambda record: sum(relation.is_symmetric for relation in record.relations),
    ),
]


def _noting_losses(records: Iterable[Annotated], holds: str, losses: Losses) -> Iterator[Annotated]:
    # A relation that is lost whole is counted once.
    uncounted = holds if "relations" in holds else f"{holds} symmetry"
    lacking = [(loss, count) for name, loss, count in _DETAILS if name not in uncounted]
    for record in records:
        for loss, count in lacking:
            losses[loss] += count(record)
        yield record


def file_name(name: str, taken: set[str]) -> str:
    """A name that every system accepts, and that is not in `taken` in any case."""
    safe = re.sub(r"^[.-]|[^\w.@-]", "_", name).encode()[:MAX_FILE_NAME_BYTES]
    stem = chosen = safe.decode(errors="ignore") or "_"
    number = 1
    while chosen.casefold() in taken:
        chosen = f"{stem}-{(number := number + 1)}"
    taken.add(chosen.casefold())
    return chosen


def write_annotated(
    path: Path, records: Iterable[Annotated], file_format: str, losses: Losses
) -> None:
    suffix, write, holds = FORMATS[file_format]
    records = _noting_losses(records, holds, losses)
    if suffix:
        with path.open("w", encoding="utf-8", newline="") as file:
            file.writelines(write(records, losses))
        return
    path.mkdir(parents=True, exist_ok=True)
    taken: set[str] = set()
    labels: set[str] = set()
    relations: set[tuple[str, bool]] = set()
    for record in records:
        name = file_name(record.document.identifier, taken)
        (path / f"{name}.ann").write_bytes("".join(write([record], losses)).encode())
        if file_format == "brat":
            (path / f"{name}.txt").write_bytes(record.text.encode())
            labels.update(mark.label for mark in record.marks or ())
            relations.update((r.label, r.is_symmetric) for r in record.relations if r.spans)
    if file_format == "brat":
        (path / "annotation.conf").write_text(brat.configuration(labels, relations), "utf-8")
