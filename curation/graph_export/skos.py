"""SKOS as Turtle. rdflib writes only a whole graph from memory, so the triples are written here."""

import json
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings

from curation.graph_export.records import ConceptRecord, GraphRecords
from kg.annotated.records import Losses
from kg.exporting import text_file
from kg.graph.identifiers import STATUS_NAMESPACE, concept_namespace, iri, slug
from kg.graph.members import DEPRECATED
from kg.relations.scheme import IS_A

PREFIXES = {
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "dcterms": "http://purl.org/dc/terms/",
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "oboInOwl": "http://www.geneontology.org/formats/oboInOwl#",
    "vs": STATUS_NAMESPACE,
}
# Every escape of JSON is one of Turtle's too.
_literal = json.JSONEncoder(ensure_ascii=False).encode


def _statements(concept: ConceptRecord) -> Iterator[str]:
    yield f"\n{concept.id} a skos:Concept ; skos:inScheme graph:"
    yield f" ;\n  skos:prefLabel {_literal(concept.name)}@{concept.language}"
    for text, language in concept.synonyms.items():
        yield f" ;\n  skos:altLabel {_literal(text)}@{language}"
    for name in concept.types:
        yield f" ;\n  dcterms:type {_literal(name)}"
    for xref in concept.xrefs:
        yield f" ;\n  oboInOwl:hasDbXref {_literal(xref)}"
    if concept.definition:
        yield f" ;\n  skos:definition {_literal(concept.definition)}"
    if concept.status:
        yield f' ;\n  vs:term_status "{concept.status}"'
    if concept.status == DEPRECATED:
        yield " ;\n  owl:deprecated true"
    if concept.replaced_by:
        yield f" ;\n  dcterms:isReplacedBy {concept.replaced_by}"
    yield " .\n"
    for name, tail, source, _ in concept.relations:
        predicate = "skos:broader" if name == IS_A else f"relation:{slug(name)}"
        yield (
            f"{concept.id} {predicate} {tail} .\n[] a rdf:Statement ; rdf:subject {concept.id} ;"
            f' rdf:predicate {predicate} ; rdf:object {tail} ; dcterms:source "{source}" .\n'
        )


def write(graph: GraphRecords, path: Path, losses: Losses) -> None:
    own = {
        settings.TERMLOOM_ID_PREFIX: concept_namespace(),
        "graph": iri("concepts/"),
        "relation": iri("relations/"),
    }
    with text_file(path) as file:
        file.writelines(f"@prefix {name}: <{to}> .\n" for name, to in (PREFIXES | own).items())
        file.write('\ngraph: a skos:ConceptScheme ; dcterms:title "Termloom graph"@en .\n')
        for concept in graph.concepts():
            file.write("".join(_statements(concept)))
        for id_, name, heir in graph.retired():
            file.write(f"\n{id_} a skos:Concept ; owl:deprecated true")
            file.write(f" ;\n  skos:historyNote {_literal(name)}")
            file.write(f" ;\n  dcterms:isReplacedBy {heir} .\n" if heir else " .\n")
