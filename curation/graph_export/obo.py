"""OBO 1.4. fastobo writes only a whole document from memory, so the frames are written here."""

import re
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings

from curation.graph_export.cells import without_controls
from curation.graph_export.records import ConceptRecord, GraphRecords
from kg.annotated.records import Losses
from kg.exporting import text_file
from kg.graph.identifiers import STATUS_NAMESPACE, concept_namespace, slug
from kg.graph.members import DEPRECATED
from kg.relations.scheme import IS_A

_SPECIAL = re.compile(r"[\\!{}]")
_SPECIAL_IN_QUOTES = re.compile(r'[\\"]')


def _bare(text: str, losses: Losses) -> str:
    return _SPECIAL.sub(r"\\\g<0>", without_controls(text, losses))


def _quoted(text: str, losses: Losses) -> str:
    return '"' + _SPECIAL_IN_QUOTES.sub(r"\\\g<0>", without_controls(text, losses)) + '"'


def _frame(concept: ConceptRecord, losses: Losses) -> Iterator[str]:
    yield f"\n[Term]\nid: {concept.id}\nname: {_bare(concept.name, losses)}\n"
    if concept.definition:
        yield f"def: {_quoted(concept.definition, losses)} []\n"
    for text in concept.synonyms:
        yield f"synonym: {_quoted(text, losses)} EXACT []\n"
    for xref in concept.xrefs:
        yield f"xref: {xref}\n"
    for name in concept.types:
        yield f"property_value: dcterms:type {_quoted(name, losses)} xsd:string\n"
    if concept.status:
        yield f'property_value: vs:term_status "{concept.status}" xsd:string\n'
    if concept.status == DEPRECATED:
        yield "is_obsolete: true\n"
    if concept.replaced_by:
        yield f"replaced_by: {concept.replaced_by}\n"
    for name, tail, source, _ in concept.relations:
        tag = "is_a:" if name == IS_A else f"relationship: {slug(name)}"
        yield f'{tag} {tail} {{source="{source}"}}\n'


def write(graph: GraphRecords, path: Path, losses: Losses) -> None:
    prefix, relations = settings.TERMLOOM_ID_PREFIX, set[str]()
    with text_file(path) as file:
        file.write(
            f"format-version: 1.4\nidspace: {prefix} {concept_namespace()}\n"
            f"idspace: dcterms http://purl.org/dc/terms/\nidspace: vs {STATUS_NAMESPACE}\n"
            f"ontology: {prefix.lower()}\n"
        )
        for concept in graph.concepts():
            file.write("".join(_frame(concept, losses)))
            relations.update(relation.name for relation in concept.relations)
        for retired in graph.retired():
            file.write(f"\n[Term]\nid: {retired.id}\n")
            file.write(f"name: obsolete {_bare(retired.name, losses)}\nis_obsolete: true\n")
            if retired.replaced_by:
                file.write(f"replaced_by: {retired.replaced_by}\n")
        for name in sorted(relations - {IS_A}):
            file.write(f"\n[Typedef]\nid: {slug(name)}\nname: {_bare(name, losses)}\n")
