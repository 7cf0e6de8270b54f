"""Writing files for people: tables that are safe in a spreadsheet, and whole folders at once."""

import csv
import io
import json
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TextIO

from kg.errors import UserError

FORMULA_MARKS = ("=", "+", "-", "@")
GUARDED = "cells that got an apostrophe, lest a spreadsheet run them"
# JSON allows these in a string, but some readers end a line at them.
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")

WriteRow = Callable[[Sequence[Any]], object]


@contextmanager
def replacing_files_in(folder: Path) -> Iterator[Path]:
    """A scratch folder whose files move into `folder` only if the block finishes.

    If the name ends in .zip, they go into a zip file of that name instead.
    """
    if folder.suffix == ".zip":
        with (
            replacing_file(folder) as target,
            tempfile.TemporaryDirectory(dir=target.parent) as scratch,
        ):
            yield Path(scratch)
            shutil.make_archive(str(target.with_suffix("")), "zip", scratch)
        return
    if folder.is_file():
        raise UserError(f"{folder} is a file; give a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".writing-") as scratch:
        yield Path(scratch)
        for path in sorted(Path(scratch).rglob("*")):
            target = folder / path.relative_to(scratch)
            target.mkdir(exist_ok=True) if path.is_dir() else path.replace(target)


@contextmanager
def replacing_file(path: Path) -> Iterator[Path]:
    if path.is_dir():
        raise UserError(f"{path} is a folder; give a file name.")
    with replacing_files_in(path.parent) as scratch:
        yield scratch / path.name


def text_file(path: Path) -> TextIO:
    return path.open("w", encoding="utf-8", newline="")


def guarded(row: Sequence[Any], losses: Counter[str]) -> list[Any]:
    """A cell that a spreadsheet would run as a formula gets a leading apostrophe."""
    cells = list(row)
    for place, cell in enumerate(cells):
        if isinstance(cell, str) and cell.startswith(FORMULA_MARKS):
            cells[place] = f"'{cell}"
            losses[GUARDED] += 1
    return cells


def unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(FORMULA_MARKS) else cell


def row_writer(
    file: TextIO, header: Sequence[str], losses: Counter[str], delimiter: str = "\t"
) -> WriteRow:
    # csv quotes a lone carriage return only if its own lines end in one, so that is cut off here.
    lines = SimpleNamespace(write=lambda line: file.write(f"{line[:-2]}\n"))
    writer = csv.writer(lines, delimiter=delimiter)
    if header:
        writer.writerow(header)
    return lambda row: writer.writerow(guarded(row, losses))


def write_rows(
    file: TextIO, header: Sequence[str], rows: Iterable[Sequence[Any]], delimiter: str
) -> int:
    count, write = 0, row_writer(file, header, Counter(), delimiter)
    for row in rows:
        write(row)
        count += 1
    return count


def write_tsv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> int:
    with text_file(path) as file:
        return write_rows(file, header, rows, "\t")


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> bytes:
    """With a byte-order mark, without which Excel misreads Chinese."""
    text = io.StringIO()
    write_rows(text, header, rows, ",")
    return text.getvalue().encode("utf-8-sig")


def json_line(record: dict[str, Any]) -> str:
    line = json.dumps(record, ensure_ascii=False)
    return _LINE_BREAKS.sub(lambda mark: json.dumps(mark[0])[1:-1], line) + "\n"


def write_jsonl(path: Path, records: Iterable[dict[str, Any]]) -> int:
    count = 0
    with text_file(path) as file:
        for record in records:
            file.write(json_line(record))
            count += 1
    return count
