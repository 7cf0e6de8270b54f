"""SSSOM/TSV files as rows. No database here."""

import csv
import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from curation.sssom.predicates import LITERAL, NOT, verdict_of
from curation.verdicts import Verdict
from kg.exporting import unguarded
from kg.readers import tables
from kg.readers.files import InputFile
from kg.text.keys import tidy

PEOPLE = ("reviewer_label", "reviewer_id", "author_label", "author_id")
_OBO_NAMESPACE = re.compile(r"http://purl\.obolibrary\.org/obo/(\w+)_")


class End(NamedTuple):
    id: str  # empty for a bare term
    label: str
    alias: str = ""  # the id as the OBO Foundry writes it, if the file has its own prefix for that


class Row(NamedTuple):
    subject: End
    verdict: Verdict | None
    object: End
    confidence: float | None
    reviewers: list[str]
    comment: str
    file: str
    line: int

    @property
    def digest(self) -> str:
        said = [self.subject[:2], self.verdict, self.object[:2]]
        return hashlib.sha256(json.dumps(said).encode()).hexdigest()


def read(file: InputFile) -> Iterator[Row]:
    start, delimiter, metadata = _head(file)
    prefixes, rows = _obo_prefixes(file, metadata, delimiter), tables.rows(file, delimiter, start)
    columns = [_column(cell) for cell in next(rows)[1]]
    file.describe(format="sssom", columns=", ".join(columns))
    if twice := sorted({name for name in columns if name and columns.count(name) > 1}):
        raise file.error(start, f"there are two columns named {twice[0]}")
    for line, cells in rows:
        if any(cells[len(columns) :]):
            raise file.error(line, f"it has more cells than the {len(columns)} columns")
        row = {name: tidy(unguarded(cell)) for name, cell in zip(columns, cells, strict=False)}
        if not (predicate := row.get("predicate_id")):
            raise file.error(line, "predicate_id is empty")
        if (modifier := row.get("predicate_modifier", "")).casefold() not in ("", NOT.casefold()):
            raise file.error(line, f"predicate_modifier is '{NOT}' or empty, not '{modifier:.40}'")
        people = next(filter(None, map(row.get, PEOPLE)), "")
        yield Row(
            _end(file, line, row, "subject", prefixes),
            verdict_of(predicate, bool(modifier)),
            _end(file, line, row, "object", prefixes),
            _confidence(file, line, row.get("confidence", "")),
            [name.strip() for name in people.split("|") if name.strip()],
            row.get("comment", ""),
            file.plain_path.name,
            line,
        )


def _column(cell: str) -> str:
    return "_".join(re.findall("[a-z0-9]+", cell.lower()))


def _head(file: InputFile) -> tuple[int, str, list[str]]:
    """The number of the line that names the columns, its delimiter, and the # lines above it."""
    metadata = []
    for number, line in file.lines():
        if line.startswith(("#", '"#')):
            metadata.append(line)
            continue
        for delimiter in tables.DELIMITERS:
            if "predicate_id" in map(_column, line.split(delimiter)):
                return number, delimiter, metadata
    raise file.error(None, "not an SSSOM table: no line names the column predicate_id")


def _obo_prefixes(file: InputFile, lines: list[str], delimiter: str) -> dict[str, str]:
    import yaml

    # A spreadsheet takes these lines for rows, and pads and quotes them.
    rows = (next(csv.reader([line], delimiter=delimiter)) for line in lines)
    plain = (delimiter.join(cells).rstrip(delimiter).lstrip("#") for cells in rows)
    try:
        # Only the prefixes are parsed, so that a title or a remark cannot spoil the file.
        found = re.search(r"(?m)^( *)curie_map:.*(\n\1 .*)*", "\n".join(plain))
        prefixes = yaml.load(found[0], yaml.BaseLoader)["curie_map"] if found else {}
        return {
            prefix: obo[1]
            for prefix, address in (prefixes or {}).items()
            if (obo := _OBO_NAMESPACE.fullmatch(address))
        }
    except (
        yaml.YAMLError,
        csv.Error,
        AttributeError,
        TypeError,
        KeyError,
        RecursionError,
    ) as error:
        raise file.error(
            None, "its curie_map is not YAML that gives each prefix an address"
        ) from error


def _end(
    file: InputFile, line: int, row: Mapping[str, str], side: str, prefixes: Mapping[str, str]
) -> End:
    id_, label = row.get(f"{side}_id", ""), row.get(f"{side}_label", "")
    if _column(row.get(f"{side}_type", "")) == _column(LITERAL):
        id_ = ""
    if not id_ and not label:
        raise file.error(line, f"it needs a {side}_id, or for a bare term a {side}_label")
    prefix, _, local = id_.partition(":")
    return End(id_, label, f"{prefixes[prefix]}:{local}" if prefix in prefixes else "")


def _confidence(file: InputFile, line: int, cell: str) -> float | None:
    if not cell:
        return None
    try:
        # Between 0 and 1, a comma can only be a decimal one.
        if 0 <= (value := float(cell.replace(",", "."))) <= 1:
            return value
    except ValueError:
        pass
    raise file.error(line, f"confidence is a number from 0 to 1, not '{cell:.40}'")
