"""A table of documents' ids and dates, in the order of the documents."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from kg.readers import tables
from kg.readers.files import InputFile
from kg.readers.texts import MAX_IDENTIFIER_LENGTH
from kg.readers.unpacking import read_all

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


def _in_order(text: str, day_first: bool) -> date | None:
    if found := parse_date(text):
        return found
    plain = re.sub(r"(?<=\d)(st|nd|rd|th)|[ T]\d\d?:.*", "", text)
    words = " ".join(word[:3] if word.isalpha() else word for word in re.findall(r"\w+", plain))
    for day_and_month in ("%d %m" if day_first else "%m %d", "%d %b", "%b %d"):
        for year in ("%Y", "%y"):
            with suppress(ValueError):
                return date.strptime(words, f"{day_and_month} {year}")
    return None


def dates_in(file: InputFile, written: dict[int, str]) -> dict[int, date | None]:
    """By line. Whether the day or the month comes first is told from the whole column."""
    readings = [{n: _in_order(text, o) for n, text in written.items()} for o in (True, False)]
    fitting = [reading for reading in readings if all(reading.values())]
    if fitting and fitting[0] == fitting[-1]:
        return fitting[0]
    unread = (n for n in written if not any(reading[n] for reading in readings))
    line = next(chain(unread, (n for n in written if readings[0][n] != readings[1][n])))
    raise file.error(line, f"the date '{written[line]:.40}' is unclear; write it as 2016-04-13")


def _read(file: InputFile) -> Iterator[Row]:
    guess = 0, max(tables.DELIMITERS, key=file.head.count), ["id", "date"]
    header, delimiter, roles = tables.find_header(file, _ROLES, "id") or guess
    rows = {
        number: dict(reversed(list(zip(roles, cells, strict=False))))
        for number, cells in tables.rows(file, delimiter, header + 1)
    }
    dates = dates_in(file, {number: row["date"] for number, row in rows.items() if row.get("date")})
    for number, row in rows.items():
        if not 0 < len(row.get("id", "")) <= MAX_IDENTIFIER_LENGTH:
            raise file.error(number, f"an id has 1 to {MAX_IDENTIFIER_LENGTH} characters")
        yield Row(row["id"], str(dates.get(number, "")), row.get("file", ""))


def read_document_table(path: str | Path) -> list[Row]:
    return list(read_all([path], _read))
