"""BioC's documents, from XML and from JSON."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from bioc import biocjson, biocxml
from lxml import etree

from kg.readers import xml
from kg.readers.files import InputFile
from kg.readers.json_values import json_objects
from kg.readers.texts import MAX_DOCUMENT_LENGTH, Text, checked_text

MALFORMED = (AttributeError, KeyError, TypeError, ValueError, RecursionError)


class Document(NamedTuple):
    text: Text
    source: Any
    parts: list[tuple[Any, int]]  # passages and sentences, each with how far its text has moved


def in_xml(file: InputFile) -> Iterator[Document]:
    for element in xml.elements(file, "document"):
        try:
            alone = f"<collection>{etree.tostring(element, encoding='unicode')}</collection>"
            yield _joined(file, biocxml.loads(alone).documents[0])
        except MALFORMED as error:
            raise file.error(element.sourceline, f"not valid BioC ({error!r})") from error


def in_json(file: InputFile) -> Iterator[Document]:
    for line, found in json_objects(file):
        try:
            for document in found.get("documents", found.get("PubTator3", [found])):
                yield _joined(file, biocjson.decoder.parse_doc(_completed(document)))
        except MALFORMED as error:
            raise file.error(line, f"not valid BioC ({error!r})") from error


def read_bioc(file: InputFile) -> Iterator[Text]:
    return (each.text for each in (in_xml if file.head.startswith("<") else in_json)(file))


def _completed(part: dict[str, Any]) -> dict[str, Any]:
    """Many tools leave out the empty fields that the library insists on."""
    inner = {key: list(map(_completed, part.get(key) or ())) for key in ("passages", "sentences")}
    inner["annotations"] = [{"id": "", "text": ""} | each for each in part.get("annotations") or ()]
    return {"id": "", "infons": {}, "relations": []} | part | inner


def _joined(file: InputFile, source: Any) -> Document:
    parts = [part for passage in source.passages for part in (passage, *passage.sentences)]
    text, shifts = "", []
    for part in parts:
        if part.offset > MAX_DOCUMENT_LENGTH:
            raise file.error(None, f"document {source.id} has an offset of {part.offset:,}")
        if part.text:
            # Some tools count no space between passages; their spans then move with the text.
            text = text.ljust(max(part.offset, len(text) + bool(text)))
        shifts.append(len(text) - part.offset if part.text else 0)
        text += part.text or ""
    first = parts[0] if parts else None
    is_titled = first and first.infons.get("type") == "title" and first.text and not first.offset
    checked = checked_text(file, None, str(source.id or ""), "", text)
    document = Text(checked.identifier, text, len(first.text) if first and is_titled else 0)
    return Document(document, source, list(zip(parts, shifts, strict=True)))
