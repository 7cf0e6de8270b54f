"""Documents that people write out themselves: tables, JSON lines and plain text."""

import json
import re
from collections.abc import Iterator
from typing import Any

from kg.readers import tables
from kg.readers.files import InputFile
from kg.readers.json_values import json_objects
from kg.readers.texts import MAX_DOCUMENT_LENGTH, Text, checked_text

# Of several columns with one role, the one whose name is earliest here counts.
_HEADERS = {
    "id": "pmid pubmedid id identifier documentid docid publicationnumber pmcid doi 编号",
    "title": "title articletitle documenttitle ti 标题 题名",
    "text": "text fulltext abstract abstracttext abstractnote ab body content "
    "sentence 正文 文本 摘要",
}
_ROLES = {name: role for role, names in _HEADERS.items() for name in names.split()}


def opens_with_header(file: InputFile) -> bool:
    roles = {_ROLES.get(tables.header_key(c)) for c in file.head.partition("\n")[0].split("\t")}
    return "text" in roles and bool(roles & {"id", "title"})


def read_table(file: InputFile, text_column: str = "", id_column: str = "") -> Iterator[Text]:
    roles = _ROLES
    for role, name in (("text", text_column), ("id", id_column)):
        if name:
            roles = {n: r for n, r in roles.items() if r != role} | {tables.header_key(name): role}
    found = tables.find_header(file, roles, "text")
    if not (found := found or (None if text_column else tables.find_header(file, roles, "title"))):
        wanted = f"'{text_column}'" if text_column else "text, abstract or title"
        raise file.error(None, f"no column is named {wanted}; name the column of the text")
    rows = tables.rows(file, found[1], found[0], comments=False)
    header = next(rows)[1]
    keys = list(map(tables.header_key, header))
    column = {role: keys.index(name) for name, role in reversed(roles.items()) if name in keys}
    if id_column and "id" not in column:
        raise file.error(found[0], f"no column is named '{id_column}'")
    file.describe(columns=", ".join(f"{header[n]} as {role}" for role, n in column.items()))
    for number, cells in rows:
        if any(cells[len(header) :]):
            cause = f"{len(cells)} columns, not {len(header)}; quote a text that holds '{found[1]}'"
            raise file.error(number, cause)
        if cells != header:
            values = {role: cells[n] for role, n in column.items() if n < len(cells)}
            # pandas writes the numbers of a column with gaps so.
            values["id"] = re.sub(r"^(\d+)\.0$", r"\1", values.get("id", ""))
            parts = (values.get(role, "") for role in _HEADERS)
            yield checked_text(file, number, *parts)


def objects_in(file: InputFile) -> Iterator[tuple[int, dict[str, Any]]]:
    """An array is read whole, and lines one at a time."""
    if re.match(r"\[\s*\{|\{\s*\n", file.head):
        yield from json_objects(file)
        return
    for number, line in file.lines():
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too large or too deeply nested")
            raise file.error(number, f"expected one JSON object a line ({cause})") from error
        if not isinstance(record, dict):
            raise file.error(number, "expected one JSON object a line")
        yield number, record


def read_jsonl(file: InputFile) -> Iterator[Text]:
    for number, record in objects_in(file):
        fields = {key.strip().lower(): value for key, value in record.items() if value is not None}
        if not fields.keys() & {"text", "abstract", "title"}:
            raise file.error(number, 'the object has no "text", "abstract" or "title"')
        title, body = fields.get("title", ""), fields.get("text", fields.get("abstract", ""))
        if not isinstance(title, str) or not isinstance(body, str):
            raise file.error(number, '"text", "abstract" and "title" must be strings')
        identifier = str(fields.get("id", fields.get("pmid", "")))
        yield checked_text(file, number, identifier, title, body)


def read_text(file: InputFile) -> Iterator[Text]:
    """The whole file is one document, exactly as written."""
    name = str(file.plain_path.with_suffix(""))
    yield checked_text(file, None, name, "", file.text(MAX_DOCUMENT_LENGTH))
