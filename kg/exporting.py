"""Writing files for people: tables that are safe in a spreadsheet, and whole folders at once."""

import csv
import io
import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from kg.errors import UserError

FORMULA_MARKS = ("=", "+", "-", "@")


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


def write_rows(
    file: Any, header: Sequence[str], rows: Iterable[Sequence[Any]], delimiter: str
) -> int:
    """A cell that a spreadsheet would run as a formula gets a leading apostrophe."""
    count, writer = 0, csv.writer(file, delimiter=delimiter, lineterminator="\n")
    if header:
        writer.writerow(header)
    for row in rows:
        writer.writerow(
            f"'{c}" if isinstance(c, str) and c.startswith(FORMULA_MARKS) else c for c in row
        )
        count += 1
    return count


def write_tsv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> int:
    with path.open("w", encoding="utf-8", newline="") as file:
        return write_rows(file, header, rows, "\t")


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> bytes:
    """With a byte-order mark, without which Excel misreads Chinese."""
    text = io.StringIO()
    write_rows(text, header, rows, ",")
    return text.getvalue().encode("utf-8-sig")


def write_jsonl(path: Path, records: Iterable[dict[str, Any]]) -> int:
    count = 0
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for record in records:
            file.write(json.dumps(record, ensure_ascii=False) + "\n")
            count += 1
    return count
