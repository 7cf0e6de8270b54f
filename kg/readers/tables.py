"""Delimited tables whose columns are found by name, or by content when there is no header."""

import csv
import re
from collections.abc import Iterator, Mapping
from itertools import islice

from kg.readers.files import InputFile

SAMPLE_LINES = 200
DELIMITERS = "\t,;"
LONGEST_QUOTED_CELL = 10_000
_OPEN_CELL = re.compile(r'"([^"]|"")*')
_QUOTED_CELL = re.compile(r'"([^"]|"")*"')

Row = tuple[int, list[str]]


def rows(file: InputFile, delimiter: str, first_line: int = 1) -> Iterator[Row]:
    """Numbered rows of stripped cells, without blank rows and # comments."""
    lines = islice((line for _, line in file.lines()), first_line - 1, None)
    split = (
        _tabbed(file, lines, first_line)
        if delimiter == "\t"
        else _quoted(file, lines, delimiter, first_line)
    )
    for number, cells in split:
        cells = [cell.strip() for cell in cells]
        if any(cells) and not cells[0].startswith("#"):
            yield number, cells


def _tabbed(file: InputFile, lines: Iterator[str], first: int) -> Iterator[Row]:
    # Most tab-separated files never quote, and names such as "floppy" baby hold quotation marks.
    numbered = enumerate(lines, first)
    for number, line in numbered:
        cells = line.rstrip("\r\n").split("\t")
        # A spreadsheet quotes a cell that holds a line break.
        while _OPEN_CELL.fullmatch(cells[-1]):
            if len(cells[-1]) > LONGEST_QUOTED_CELL or (following := next(numbered, None)) is None:
                raise file.error(number, "a quotation mark is unmatched")
            rest, *others = following[1].rstrip("\r\n").split("\t")
            if others and not rest.endswith('"'):
                raise file.error(number, "a quotation mark is unmatched")
            cells[-1:] = [f"{cells[-1]}\n{rest}", *others]
        yield (
            number,
            [c[1:-1].replace('""', '"') if _QUOTED_CELL.fullmatch(c) else c for c in cells],
        )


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
