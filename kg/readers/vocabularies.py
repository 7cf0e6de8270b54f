"""Vocabulary entries from CSV, TSV and OBO. An id's first name is its heading."""

import re
from collections.abc import Callable, Iterable, Iterator
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import fastobo

from kg.readers import tables
from kg.readers.files import InputFile, read_all
from kg.text.keys import MAX_TERM_LENGTH, tidy

MAX_CODE_LENGTH = MAX_TYPE_LENGTH = 100

_HEADERS = {
    "code": "id code identifier conceptid termid cui curie meshid diseaseid chemicalid hgncid",
    "term": "term terms name label text string str preferredterm preferredname preferredlabel "
    "preflabel termname conceptname diseasename chemicalname symbol",
    "synonyms": "synonym synonyms alias aliases altlabel",
    "type": "type types semantictype semantictypes entitytype category class sty",
}
_ROLES = {name: role for role, names in _HEADERS.items() for name in names.split()}
_CODE = re.compile(r"[A-Za-z]\w*:\S+|[A-Za-z]{0,4}_?\d{3,}|\d+")
_NEEDS_HEADER = "cannot tell the columns apart; add a header line naming them id, term and type"


class Entry(NamedTuple):
    code: str
    text: str
    semantic_type: str


def _entry(file: InputFile, line: int | None, code: str, text: str, semantic_type: str) -> Entry:
    if len(code) > MAX_CODE_LENGTH or len(semantic_type) > MAX_TYPE_LENGTH:
        raise file.error(line, f"an id or type is longer than {MAX_CODE_LENGTH} characters")
    return Entry(code, tidy(text), tidy(semantic_type))


def read_table(file: InputFile) -> Iterator[Entry]:
    header, delimiter, roles = tables.find_header(file, _ROLES, "term") or _guess_columns(file)
    for number, cells in tables.rows(file, delimiter, header + 1):
        if _is_header(cells, roles):
            continue
        if any(cells[len(roles) :]):
            cause = f"{len(cells)} columns, not {len(roles)}; quote a term that holds '{delimiter}'"
            raise file.error(number, cause)
        values: dict[str, list[str]] = {role: [] for role in [*_HEADERS, ""]}
        for role, cell in zip(roles, cells, strict=False):
            values[role] += filter(None, cell.split("|") if role == "synonyms" else [cell])
        names = [name for name in values["term"] + values["synonyms"] if name.strip()]
        if not names:
            raise file.error(number, "the term is missing")
        # Without ids, a row's synonyms still belong together.
        code = next(iter(values["code"]), names[0][:MAX_CODE_LENGTH] if names[1:] else "")
        for name in names:
            yield _entry(file, number, code, name, next(iter(values["type"]), ""))


def _is_header(cells: list[str], roles: list[str]) -> bool:
    """Files that were joined end to end repeat their header."""
    return len(roles) > 1 and [_ROLES.get(cell.lower(), "") for cell in cells] == roles


def _guess_columns(file: InputFile) -> tuple[int, str, list[str]]:
    delimiter = "\t"
    if file.suffix == ".csv" and "\t" not in file.head:
        delimiter = max(",;", key=file.head.count)
    sample = list(islice(tables.rows(file, delimiter), tables.SAMPLE_LINES))
    if sample and sample[0][1][1:] and all(cell.lower() in _ROLES for cell in sample[0][1]):
        raise file.error(sample[0][0], "the header names no column of terms, such as 'term'")
    columns = list(zip(*(cells for _, cells in sample), strict=False))
    if len(columns) <= 1:
        if sample and all(re.search(r"\S[,;]\S", cells[0]) for _, cells in sample[:20]):
            raise file.error(sample[0][0], _NEEDS_HEADER)
        return 0, "\t", ["term"]
    roles = [_guess_role(column) for column in columns]
    if "term" not in roles or len(set(roles)) < len(roles):
        raise file.error(sample[0][0], _NEEDS_HEADER)
    return 0, delimiter, roles


def _guess_role(column: tuple[str, ...]) -> str:
    if all(map(_CODE.fullmatch, column)):
        return "code"
    return "type" if len(set(column)) <= len(column) / 10 else "term"


def read_obo(file: InputFile) -> Iterator[Entry]:
    """Names and exact synonyms of the terms that are not obsolete."""
    for frame in obo_terms(file):
        for name in obo_names(frame):
            yield _entry(file, None, str(frame.id), name, "")


def obo_terms(file: InputFile) -> Iterator[Any]:
    content = "".join(line.rstrip() + "\n" for _, line in file.lines())
    try:
        for frame in fastobo.iter(BytesIO(content.encode()), threads=1):
            if isinstance(frame, fastobo.term.TermFrame) and not any(
                clause.raw_tag() == "is_obsolete" and clause.obsolete for clause in frame
            ):
                yield frame
    except SyntaxError as error:
        raise file.error(error.lineno, f"not valid OBO: {error.msg}") from error


def obo_names(frame: Any) -> list[str]:
    names = [clause.name for clause in frame if clause.raw_tag() == "name"]
    synonyms = [clause.synonym for clause in frame if clause.raw_tag() == "synonym"]
    return [
        name for name in names + [s.desc for s in synonyms if s.scope == "EXACT"] if name.strip()
    ]


FORMATS: dict[str, Callable[[InputFile], Iterator[Entry]]] = {"table": read_table, "obo": read_obo}


def guess_format(file: InputFile) -> str:
    if file.suffix == ".obo" or re.search(r"(?m)^(format-version:|\[Term\])", file.head):
        return "obo"
    if file.suffix in (".xls", ".xlsx", ".rrf", ".owl", ".ttl", ".pubtator") or re.match(
        r'<[?!\w]|[{\[]\s*["{]|[^|\s]+\|t\|', file.head
    ):
        raise file.error(None, "a vocabulary must be CSV, TSV or OBO")
    return "table"


def read_vocabulary(paths: Iterable[str | Path], file_format: str = "") -> Iterator[Entry]:
    return read_all(paths, lambda file: FORMATS[file_format or guess_format(file)](file))


def read_term_list(paths: Iterable[str | Path]) -> Iterator[str]:
    """One term a line, with no header."""

    def read(file: InputFile) -> Iterator[str]:
        for number, line in file.lines():
            term = line.strip()
            if "\t" in term:
                raise file.error(number, "expected one term a line, without tabs")
            if len(term) > MAX_TERM_LENGTH:
                raise file.error(number, f"a term is longer than {MAX_TERM_LENGTH} characters")
            if term:
                yield term

    return read_all(paths, read)
