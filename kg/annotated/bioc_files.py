"""BioC, as XML and as JSON."""

import re
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import bioc
from bioc import biocjson, biocxml

from kg.annotated.records import DISCONTINUOUS, Annotated, Losses, checked_mark, checked_relation
from kg.annotated.relations import End, Relation
from kg.readers.corpora import bioc as reading
from kg.readers.files import InputFile
from kg.readers.texts import Text
from kg.text.spans import Mark

_CONCEPT_KEYS = ("identifier", "Identifier", "MESH", "concept_id")
# Where BioRED, PubTator 3 and BC5CDR name the two concepts of a relation.
_END_KEYS = (("entity1", "entity2"), ("role1", "role2"), ("Chemical", "Disease"))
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
    named: dict[str, Mark] = {}
    relations: list[Relation] = []
    own_marks: list[tuple[Any, dict[str, Mark]]] = []
    for part, shift in [(source, 0), *parts]:
        own_marks.append((part, own := {}))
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
            named[str(annotation.id)] = own[str(annotation.id)] = marks[-1]
    for part, own in own_marks:
        # Some tools number the annotations of each passage anew.
        for relation in part.relations:
            relations += _relation(file, relation, ChainMap(own, named), losses)
    date = str(source.infons.get("date") or "")
    return Annotated(document, marks, date=date, relations=tuple(relations))


def _relation(
    file: InputFile, found: Any, named: Mapping[str, Mark], losses: Losses
) -> Iterator[Relation]:
    infons = found.infons
    ends: list[Any] = [named.get(str(node.refid)) for node in found.nodes]
    if found.nodes and found.nodes[0].role in ("tail", "Arg2"):
        ends.reverse()
    if keys := next((pair for pair in _END_KEYS if all(key in infons for key in pair)), None):
        ends = [e.get("identifier") if isinstance(e := infons[key], dict) else e for key in keys]
    losses["notes on relations"] += "novel" in infons
    label, is_symmetric = infons.get("type") or infons.get("relation"), infons.get("symmetric")
    return checked_relation(file, None, ends, label, losses, is_symmetric=is_symmetric == "true")


def _written(name: str, relation: Relation, numbers: Mapping[End, int]) -> Any:
    written = bioc.BioCRelation()
    written.id, written.infons = name, {"type": relation.label}
    if relation.is_symmetric:
        written.infons["symmetric"] = "true"
    if relation.spans:
        for role, span in zip(("head", "tail"), relation.spans, strict=True):
            written.add_node(bioc.BioCNode(str(numbers[span]), role))
    else:
        written.infons |= {"entity1": relation.head, "entity2": relation.tail}
    return written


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
        numbers = record.span_numbers()
        for number, relation in enumerate(record.relations):
            document.add_relation(_written(f"R{number}", relation, numbers))
        collection.add_document(document)
    return collection


def write_json(records: Iterable[Annotated], losses: Losses) -> Iterator[str]:
    yield biocjson.dumps(_collection(records), ensure_ascii=False) + "\n"


def write_xml(records: Iterable[Annotated], losses: Losses) -> Iterator[str]:
    def fit(value: str) -> str:
        value, count = _NOT_IN_XML.subn(" ", value)
        losses["control characters, written as spaces"] += count
        return value

    def fit_end(end: End) -> End:
        if isinstance(end, str):
            return fit(end)
        return end._replace(label=_NOT_IN_XML.sub(" ", end.label))

    def fitted(record: Annotated) -> Annotated:
        source = record.document
        marks = [Mark(m.start, m.end, *map(fit, m[2:])) for m in record.marks or ()]
        document = Text(fit(source.identifier), fit(source.text), source.title_length)
        relations = [
            Relation(fit_end(r.head), fit_end(r.tail), fit(r.label), r.is_symmetric)
            for r in record.relations
        ]
        return record._replace(document=document, marks=marks, relations=relations)

    yield biocxml.dumps(_collection(map(fitted, records)))
