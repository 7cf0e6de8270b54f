"""Documents from PubTator, PubMed XML, JSONL and plain text."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lxml import etree

from kg.readers.files import InputFile, is_text, read_all

MAX_DOCUMENT_LENGTH = 5_000_000
MAX_IDENTIFIER_LENGTH = 255

_PUBTATOR_TEXT = re.compile(r"([^|\t]+)\|([ta])\|(.*)", re.DOTALL)
_OTHER_FORMATS = {
    *(".csv", ".tsv", ".tab", ".xls", ".xlsx", ".doc", ".docx", ".rtf", ".pdf", ".html", ".htm"),
    *(".obo", ".ann", ".bio", ".conll", ".zip", ".tar"),
}


@dataclass(frozen=True)
class Text:
    identifier: str
    text: str
    title_length: int = 0

    @cached_property
    def hash(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()


def checked_text(file: InputFile, line: int | None, identifier: str, title: str, body: str) -> Text:
    text = f"{title} {body}" if title and body else title or body
    if len(text) > MAX_DOCUMENT_LENGTH:
        raise file.error(line, f"a document is longer than {MAX_DOCUMENT_LENGTH:,} characters")
    if len(identifier) > MAX_IDENTIFIER_LENGTH:
        raise file.error(line, f"an id is longer than {MAX_IDENTIFIER_LENGTH} characters")
    if not is_text(text + identifier):
        raise file.error(line, "the text holds a null character or half of a surrogate pair")
    return Text(identifier.strip() or Text("", text).hash[:16], text, len(title))


def pubtator_records(file: InputFile) -> Iterator[tuple[Text, list[tuple[int, list[str]]]]]:
    """Each document with the numbered cells of its annotation and relation lines."""
    start, identifier, parts = 0, "", dict[str, str]()
    rows: list[tuple[int, list[str]]] = []
    for number, line in file.lines():
        if match := _PUBTATOR_TEXT.fullmatch(line.rstrip("\r\n")):
            if match[2] == "t":
                if parts:
                    yield (
                        checked_text(file, start, identifier, parts["t"], parts.get("a", "")),
                        rows,
                    )
                start, identifier, parts, rows = number, match[1].strip(), {}, []
            elif match[1].strip() != identifier or "a" in parts:
                raise file.error(number, f"the abstract of {match[1]} has no title line before it")
            parts[match[2]] = match[3]
        elif "\t" in line.strip():
            rows.append((number, line.strip().split("\t")))
        elif line.strip():
            raise file.error(number, "expected ID|t|title, ID|a|abstract or a tabbed annotation")
    if parts:
        yield checked_text(file, start, identifier, parts["t"], parts.get("a", "")), rows


def read_pubtator(file: InputFile) -> Iterator[Text]:
    return (text for text, _ in pubtator_records(file))


def read_pubmed(file: InputFile) -> Iterator[Text]:
    if not re.search(r"<(Pubmed(Book)?Article|MedlineCitation)", file.head):
        raise file.error(None, "not PubMed XML: it has no PubmedArticle or MedlineCitation")
    tags = ("MedlineCitation", "BookDocument", "PubmedArticle", "PubmedBookArticle")
    with file.open() as stream:
        try:
            for _, element in etree.iterparse(stream, tag=tags, resolve_entities=False):
                if element.tag in tags[:2]:
                    yield _citation(file, element)
                element.clear()
        except etree.XMLSyntaxError as error:
            raise file.error(error.lineno, f"not well-formed XML: {error.msg}") from error


def _citation(file: InputFile, citation: Any) -> Text:
    titles = [
        _flat(title)
        for path in (".//ArticleTitle", ".//VernacularTitle", "Book/BookTitle")
        for title in citation.findall(path)
    ]
    sections = [
        f"{label}: {text}" if (label := part.get("Label", "UNLABELLED")) != "UNLABELLED" else text
        for part in citation.findall(".//Abstract/AbstractText") or citation.iter("AbstractText")
        if (text := _flat(part))
    ]
    title = next(filter(None, titles), "")
    identifier = citation.findtext("PMID", "")
    return checked_text(file, citation.sourceline, identifier, title, " ".join(sections))


def _flat(element: Any) -> str:
    return re.sub(r"[ \t\r\n]+", " ", "".join(element.itertext())).strip()


def read_jsonl(file: InputFile) -> Iterator[Text]:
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


FORMATS: dict[str, Callable[[InputFile], Iterator[Text]]] = {
    "pubtator": read_pubtator,
    "pubmed": read_pubmed,
    "jsonl": read_jsonl,
    "text": read_text,
}


def guess_format(file: InputFile) -> str:
    if file.suffix in _OTHER_FORMATS or file.head.startswith("PMID- "):
        raise file.error(None, "a corpus must be PubTator, PubMed XML, JSONL or plain text")
    if file.suffix in (".xml", ".nxml") or file.head.startswith(("<?xml", "<!DOCTYPE", "<Pubmed")):
        return "pubmed"
    if file.suffix in (".jsonl", ".ndjson", ".json") or file.head.startswith('{"'):
        return "jsonl"
    if file.suffix == ".pubtator" or re.search(r"(?m)^[^|\s]+\|[ta]\|", file.head):
        return "pubtator"
    return "text"


def read_corpus(paths: Iterable[str | Path], file_format: str = "") -> Iterator[Text]:
    return read_all(paths, lambda file: FORMATS[file_format or guess_format(file)](file))
