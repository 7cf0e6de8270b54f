"""Tables that people make themselves."""

import re
from collections.abc import Iterator
from itertools import islice

from kg.readers import tables
from kg.readers.files import InputFile
from kg.readers.vocabularies.entries import MAX_CODE_LENGTH, Choices, Entry, entry

_HEADERS = {
    "code": "id code identifier conceptid termid cui curie meshid diseaseid chemicalid hgncid "
    "subjectid",
    "term": "term terms name label text string str preferredterm preferredname preferredlabel "
    "preflabel termname conceptname diseasename chemicalname symbol "
    "sourcevalue translationvalue english chinese en zh 英文 中文 英文名称 中文名称",
    "synonyms": "synonym synonyms alias aliases altlabel",
    "type": "type types semantictype semantictypes entitytype category class sty",
}
_ROLES = {name: role for role, names in _HEADERS.items() for name in names.split()}
_CODE = re.compile(r"[A-Za-z]\w*:\S+|[A-Za-z]{0,4}_?\d{3,}|\d+")
# What Excel makes of SEPT2 or MARCH1.
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?-(Feb|Mar|Apr|Sep|Oct|Nov|Dec)")
_NEEDS_HEADER = "cannot tell the columns apart; add a header line naming them id, term and type"


def read_table(file: InputFile, choices: Choices) -> Iterator[Entry]:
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
        if damaged := next(filter(_DATE.fullmatch, names), ""):
            cause = f"a spreadsheet made the date '{damaged}' of a term; format the column as text"
            raise file.error(number, cause)
        # Without ids, a row's synonyms still belong together.
        code = next(iter(values["code"]), names[0][:MAX_CODE_LENGTH] if names[1:] else "")
        for name in names:
            yield entry(file, number, code, name, next(iter(values["type"]), ""))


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
    file.describe(columns=f"no header; by their content {', '.join(roles)}")
    return 0, delimiter, roles


def _guess_role(column: tuple[str, ...]) -> str:
    if all(map(_CODE.fullmatch, column)):
        return "code"
    return "type" if len(set(column)) <= len(column) / 10 else "term"
