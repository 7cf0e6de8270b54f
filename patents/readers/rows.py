"""Patents a row or a JSON object each, as search tools export them."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any

from django.utils.translation import gettext as _

from kg.readers import tables
from kg.readers.corpora.plain import objects_in
from kg.readers.document_tables import dates_in
from kg.readers.files import InputFile
from kg.readers.json_values import is_json
from patents import numbers
from patents.readers import lens
from patents.readers.headers import COMMON_NUMBERS, COMMON_ROLES, ROLES
from patents.readers.records import SECTIONS, Patent, patent

Row = tuple[int, dict[str, str]]  # a line's number, and its cells by header

_SEPARATOR = re.compile(r"[;；|\n]")
# Google joins assignees with the comma that also comes before a company's legal form.
_COMMA = re.compile(
    r"(?i), (?!(?:inc|incorporated|ltd|limited|llc|llp|l\.?p|l\.l\.c|co|corp|plc|gmbh|ag|the|"
    r"s\.?a|s\.?l|s\.?p\.?a|[nb]\.?v|a/s|ab|oy|pte|pty|as represented)\b)"
)
_EMPTY = {"-", "--", "—", "N/A", "NA", "NULL", "null", "nan", "NaN", "None", "#N/A"}
_ORDER = {name: place for place, name in enumerate(ROLES)}


def is_table(file: InputFile) -> bool:
    if file.suffix in tables.SUFFIXES:
        return True
    # Excel names its tab-separated text .txt.
    lines = (line.split("\t")[:200] for line in file.head.split("\n", 5)[:5] if "\t" in line)
    roles = ({ROLES.get(tables.header_key(cell)) for cell in cells} - {None} for cells in lines)
    return any("number" in found and len(found) > 1 for found in roles)


def _table_rows(file: InputFile) -> Iterator[Row]:
    if not (found := tables.find_header(file, ROLES, "number")):
        raise file.error(None, _("no column is named publication number, number, id or 公开号"))
    rows = tables.rows(file, found[1], found[0], comments=False)
    header = next(rows)[1]
    keys = list(map(tables.header_key, header))
    columns = {key: keys.index(key) for key in keys if key in ROLES}
    for line, cells in rows:
        if any(cells[len(header) :]):
            cause = _("%(found)d columns, not %(wanted)d; quote a text that holds '%(mark)s'")
            raise file.error(
                line, cause % {"found": len(cells), "wanted": len(header), "mark": found[1]}
            )
        if cells != header and not cells[0].startswith("search URL:"):
            yield line, {key: cells[n] if n < len(cells) else "" for key, n in columns.items()}


def _json_text(file: InputFile, line: int, key: str, value: Any) -> str:
    values = [each for each in (value if isinstance(value, list) else [value]) if each is not None]
    if not all(isinstance(each, str | int | float) for each in values):
        raise file.error(line, _('"%(key)s" must be text or a list of texts') % {"key": key})
    return "\n".join(map(str, values)).strip()


def _json_rows(file: InputFile) -> Iterator[Row]:
    for line, found in objects_in(file):
        # Lens's API wraps its records.
        wrapped = found.get("data")
        has_records = isinstance(wrapped, list) and all(isinstance(each, dict) for each in wrapped)
        for record in found["data"] if has_records and "total" in found else [found]:
            flat = lens.flattened(record) if lens.is_nested(record) else record
            cells = {tables.header_key(name): value for name, value in flat.items()}
            yield line, {k: _json_text(file, line, k, v) for k, v in cells.items() if k in ROLES}


def _rows(file: InputFile) -> Iterator[Row]:
    return _json_rows(file) if is_json(file) else _table_rows(file)


def _by_role(cells: dict[str, str]) -> dict[str, str]:
    filled = [key for key, cell in cells.items() if cell and cell not in _EMPTY]
    values = {ROLES[key]: cells[key] for key in sorted(filled, key=_ORDER.__getitem__)[::-1]}
    return values | {"codes": ";".join(cells[key] for key in filled if ROLES[key] == "codes")}


def begins_with_patent(file: InputFile) -> bool:
    """Strict, because any other table of documents must still be read as it is written."""
    cells = next(_rows(file), (0, {}))[1]
    number = _by_role(cells).get("number", "")
    is_named_so = any(ROLES[key] == "number" for key in cells.keys() - COMMON_NUMBERS)
    is_numbered_so = numbers.is_number(number) and (is_named_so or numbers.kind_of(number))
    return bool(is_numbered_so and {ROLES[key] for key in cells} - COMMON_ROLES)


def _split(cell: str) -> list[str]:
    return list(filter(None, map(str.strip, _SEPARATOR.split(cell))))


def _family(cell: str) -> str:
    """An id, however a spreadsheet wrote it. Of a list of members, the first stands for all."""
    if re.search(r"\d[eE]\+\d", cell):  # Rounded, it would join unrelated patents.
        return ""
    return min((re.sub(r"\.0$|[\s,.]", "", each) for each in _split(cell)), default="")


def _days(file: InputFile) -> dict[str, date | None]:
    """Each date as written and as meant. Only the whole column tells the day from the month."""
    lines: dict[str, int] = {}
    for line, cells in _rows(file):
        if written := _by_role(cells).get("date"):
            lines.setdefault(written, line)
    # The objects of a JSON array share a line, so there the dates are merely numbered.
    if len(set(lines.values())) < len(lines):
        lines = {written: place for place, written in enumerate(lines, 1)}
    days = dates_in(file, {line: written for written, line in lines.items()})
    return {written: days[line] for written, line in lines.items()}


def read_rows(file: InputFile) -> Iterator[Patent]:
    days = _days(file)
    for line, cells in _rows(file):
        values = _by_role(cells)
        names = values.get("assignees", "")
        yield patent(
            file,
            line,
            values.get("number", ""),
            (values.get(name, "") for name in SECTIONS),
            title=values.get("title", ""),
            application=values.get("application", ""),
            date=days.get(values.get("date", "")),
            family=_family(values.get("family", "")),
            assignees=_COMMA.split(names) if "resultlink" in cells else _split(names),
            codes=values["codes"],
        )
