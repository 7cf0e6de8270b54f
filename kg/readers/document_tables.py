"""A table of documents' ids and dates, in the order of the documents."""

import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

from kg.readers import tables
from kg.readers.corpora import MAX_IDENTIFIER_LENGTH
from kg.readers.files import InputFile, read_all

_ROLES = dict.fromkeys(["id", "identifier", "number", "document", "publicationnumber"], "id")
_ROLES |= dict.fromkeys(["date", "publicationdate"], "date")
_ROLES |= dict.fromkeys(["file", "filename"], "file")
_DATE = re.compile(r"(\d{4})(?:[-/.年](\d\d?)[-/.月](\d\d?)日?|(\d\d)(\d\d))(?:[ T][\d:.+Z-]*)?")


class Row(NamedTuple):
    identifier: str
    date: str
    file: str


def parse_date(text: str) -> date | None:
    """Year first, because 01/02/2024 could be either of two days."""
    match = _DATE.fullmatch(text)
    try:
        return date(*map(int, filter(None, match.groups()))) if match else None
    except ValueError:
        return None


def _read(file: InputFile) -> Iterator[Row]:
    guess = 0, max(tables.DELIMITERS, key=file.head.count), ["id", "date"]
    header, delimiter, roles = tables.find_header(file, _ROLES, "id") or guess
    for number, cells in tables.rows(file, delimiter, header + 1):
        row = dict(reversed(list(zip(roles, cells, strict=False))))
        if not 0 < len(row.get("id", "")) <= MAX_IDENTIFIER_LENGTH:
            raise file.error(number, f"an id has 1 to {MAX_IDENTIFIER_LENGTH} characters")
        if (written := row.get("date", "")) and not parse_date(written):
            raise file.error(number, f"write the date '{written:.40}' year first: 2016-04-13")
        yield Row(row["id"], written, row.get("file", ""))


def read_document_table(path: str | Path) -> list[Row]:
    return list(read_all([path], _read))
