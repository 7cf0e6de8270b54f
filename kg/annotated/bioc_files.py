"""BioC, as XML and as JSON."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import bioc
from bioc import biocjson, biocxml

from kg.annotated.records import DISCONTINUOUS, RELATIONS, Annotated, Losses, checked_mark
from kg.readers.corpora import bioc as reading
from kg.readers.files import InputFile
from kg.readers.texts import Text
from kg.text.spans import Mark

_CONCEPT_KEYS = ("identifier", "Identifier", "MESH", "concept_id")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read_xml(file: InputFile, losses: Losses) -> Iterator[Annotated]:
    return (_record(file, document, losses) for document in reading.in_xml(file))


def read_json(file: InputFile, losses: Losses) -> Iterator[Annotated]:
    for document in reading.in_json(file):
        try:
            yield _record(file, document, losses)
        except reading.MALFORMED as error:
            raise file.error(None, f"not valid BioC ({error!r})") from error


def _record(file: InputFile, found: reading.Document, losses: Losses) -> Annotated:
    (document, source, parts), text, marks = found, found.text.text, []
    for part, shift in [(source, 0), *parts]:
        losses[RELATIONS] += len(part.relations)
        for annotation in part.annotations:
            if len(annotation.locations) != 1:
                losses[DISCONTINUOUS] += 1
                continue
            [place], infons = annotation.locations, annotation.infons
            concept = next((str(infons[key]) for key in _CONCEPT_KEYS if infons.get(key)), "")
            span = place.offset + shift, place.end + shift, infons.get("type")
            details = {name: str(infons.get(name) or "") for name in ("origin", "comment")}
            details["concept"] = "" if concept in ("-1", "-") else concept
            marks.append(checked_mark(file, None, text, span, annotation.text or None, **details))
    return Annotated(document, marks, date=str(source.infons.get("date") or ""))


def _collection(records: Iterable[Annotated]) -> Any:
    collection = bioc.BioCCollection()
    collection.source = "Termloom"
    for record in records:
        document, text, cut = bioc.BioCDocument(), record.text, record.document.title_length
        document.id = record.document.identifier
        document.infons = {"date": record.date} if record.date else {}
        parts = [("title", 0, cut), ("abstract", cut + 1, len(text))] if cut else []
        for kind, start, end in parts or [("text", 0, len(text))]:
            if start < end:
                passage = bioc.BioCPassage.of_text(text[start:end], start)
                passage.infons["type"] = kind
                document.add_passage(passage)
        for number, mark in enumerate(record.marks or ()):
            annotation = bioc.BioCAnnotation()
            annotation.id, annotation.text = str(number), text[mark.start : mark.end]
            infons = zip(("type", "origin", "identifier", "comment"), mark[2:], strict=True)
            annotation.infons = {key: value for key, value in infons if value}
            annotation.add_location(bioc.BioCLocation(mark.start, mark.end - mark.start))
            document.passages[-1 if mark.start > cut else 0].add_annotation(annotation)
        collection.add_document(document)
    return collection


def write_json(records: Iterable[Annotated], losses: Losses) -> Iterator[str]:
    yield biocjson.dumps(_collection(records), ensure_ascii=False) + "\n"


def write_xml(records: Iterable[Annotated], losses: Losses) -> Iterator[str]:
    def fit(value: str) -> str:
        value, count = _NOT_IN_XML.subn(" ", value)
        losses["control characters, written as spaces"] += count
        return value

    def fitted(record: Annotated) -> Annotated:
        source = record.document
        marks = [Mark(m.start, m.end, *map(fit, m[2:])) for m in record.marks or ()]
        document = Text(fit(source.identifier), fit(source.text), source.title_length)
        return record._replace(document=document, marks=marks)

    yield biocxml.dumps(_collection(map(fitted, records)))
