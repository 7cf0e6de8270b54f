"""Delimited tables whose columns are found by name, or by content when there is no header."""

import csv
import re
from collections.abc import Iterator, Mapping
from itertools import islice

from kg.readers.files import InputFile
from kg.readers.texts import MAX_DOCUMENT_LENGTH

SAMPLE_LINES = 200
DELIMITERS = "\t,;"
SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx")
_INSIDE_QUOTES = re.compile(r'(?:[^"]++|"")*+')
_OPEN_CELL = re.compile(f'"{_INSIDE_QUOTES.pattern}')
_QUOTED_CELL = re.compile(f'"{_INSIDE_QUOTES.pattern}"')
csv.field_size_limit(2 * MAX_DOCUMENT_LENGTH)

Row = tuple[int, list[str]]


def rows(
    file: InputFile, delimiter: str, first_line: int = 1, comments: bool = True
) -> Iterator[Row]:
    """Numbered rows of stripped cells, without blank rows and # comments."""
    lines = islice((line for _, line in file.lines()), first_line - 1, None)
    split = (
        _tabbed(file, lines, first_line)
        if delimiter == "\t"
        else _quoted(file, lines, delimiter, first_line)
    )
    for number, cells in split:
        cells = [cell.strip().replace("\r\n", "\n") for cell in cells]
        if any(cells) and not (comments and cells[0].startswith("#")):
            yield number, cells


def _tabbed(file: InputFile, lines: Iterator[str], first: int) -> Iterator[Row]:
    # Most tab-separated files never quote, and names such as "floppy" baby hold quotation marks.
    numbered = enumerate(lines, first)
    for number, line in numbered:
        cells = line.rstrip("\r\n").split("\t")
        # A spreadsheet quotes a cell that holds a line break.
        while _OPEN_CELL.fullmatch(cells[-1]):
            cells[-1:] = _continued(file, number, cells[-1], numbered)
        yield (
            number,
            [c[1:-1].replace('""', '"') if _QUOTED_CELL.fullmatch(c) else c for c in cells],
        )


def _continued(
    file: InputFile, number: int, opening: str, lines: Iterator[tuple[int, str]]
) -> list[str]:
    """The whole of an open cell, and the cells after it on its last line."""
    parts, length = [opening], 0
    for _, line in lines:
        rest, *others = line.rstrip("\r\n").split("\t")
        parts.append(rest)
        if not _INSIDE_QUOTES.fullmatch(rest) and (rest.endswith('"') or not others):
            return ["\n".join(parts), *others]
        if others or (length := length + len(line)) > MAX_DOCUMENT_LENGTH:
            break
    raise file.error(number, "a quotation mark is unmatched")


def header_key(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell).lower()


def _quoted(file: InputFile, lines: Iterator[str], delimiter: str, first: int) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    number = first
    try:
        for cells in reader:
            yield number, cells
            number = first + reader.line_num
    except csv.Error as error:
        raise file.error(number, f"a quotation mark is unmatched ({error})") from error


def find_header(
    file: InputFile, roles: Mapping[str, str], required: str
) -> tuple[int, str, list[str]] | None:
    """The line that names most columns: its number, its delimiter and each column's role."""
    best, most = None, 0
    first = None
    for number, line in islice(file.lines(), SAMPLE_LINES):
        if first is None and line.strip(f"{DELIMITERS} \r\n"):
            first = number
        for delimiter in DELIMITERS:
            cells = line.split(delimiter)
            found = [roles.get(header_key(cell[:200]), "") for cell in cells]
            named = sum(map(bool, found))
            # Further down, a lone "label" or "name" is more likely a term than a header.
            if required in found and named > most and (named > 1 or number == first):
                best, most = (number, delimiter, found), named
                pairs = zip(cells, found, strict=True)
                columns = ", ".join(f"{c.strip('"# \r\n')} as {role}" for c, role in pairs if role)
                file.describe(columns=columns)
    return best
