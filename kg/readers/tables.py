"""Delimited tables whose columns are found by name, or by content when there is no header."""

import csv
import re
from collections.abc import Iterator, Mapping
from itertools import islice

from kg.readers.files import InputFile

SAMPLE_LINES = 200
DELIMITERS = "\t,;"

Row = tuple[int, list[str]]


def rows(file: InputFile, delimiter: str, first_line: int = 1) -> Iterator[Row]:
    """Numbered rows of stripped cells, without blank rows and # comments."""
    lines = islice((line for _, line in file.lines()), first_line - 1, None)
    if delimiter == "\t":
        split: Iterator[Row] = enumerate((_tabbed(line) for line in lines), first_line)
    else:
        split = _quoted(file, lines, delimiter, first_line)
    for number, cells in split:
        cells = [cell.strip() for cell in cells]
        if any(cells) and not cells[0].startswith("#"):
            yield number, cells


def _tabbed(line: str) -> list[str]:
    # Most tab-separated files never quote, and names such as "floppy" baby hold quotation marks.
    return [
        cell[1:-1].replace('""', '"') if re.fullmatch(r'"([^"]|"")*"', cell) else cell
        for cell in line.rstrip("\r\n").split("\t")
    ]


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
        if first is None and line.strip():
            first = number
        for delimiter in DELIMITERS:
            cells = line.split(delimiter)
            found = [roles.get(re.sub(r"[\W_]", "", cell).lower(), "") for cell in cells]
            named = sum(map(bool, found))
            # Further down, a lone "label" or "name" is more likely a term than a header.
            if required in found and named > most and (named > 1 or number == first):
                best, most = (number, delimiter, found), named
    return best
