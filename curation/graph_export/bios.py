"""Pipe-separated tables in the manner of BIOS and the UMLS, which readers split at every |."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from curation.graph_export.cells import piped, without_controls
from curation.graph_export.records import GraphRecords, TermRecord
from kg.annotated.records import Losses
from kg.exporting import text_file

HEADERS = {
    "ConceptTerms": "CID|TID|STR|TTY|LANG|CHECKED",
    "Concepts": "CID|STATUS|REPLACED_BY|DEF",
    "SemanticTypes": "CID|STY",
    "Relations": "HEAD|REL|TAIL|SOURCE",
    "Codes": "CID|SAB|CODE",
    "Retired": "CID|STR|REPLACED_BY",
}
LANGUAGES = {"en": "ENG", "zh": "CHS"}


def _rows(graph: GraphRecords) -> Iterator[tuple[str, ...]]:
    for concept in graph.concepts():
        id_ = concept.id
        # A concept's name is in no other table, so a type needs a row here too.
        for t in concept.terms or [TermRecord(0, concept.name, concept.language, True, 0, "", "")]:
            term, role = f"T{t.id:08d}" if t.id else "", "PT" if t.preferred else "SY"
            language = LANGUAGES.get(t.language, t.language.upper())
            yield "ConceptTerms", id_, term, t.text, role, language, "Y" if t.checked else "N"
        yield "Concepts", id_, concept.status, concept.replaced_by, concept.definition
        yield from (("SemanticTypes", id_, name) for name in concept.types)
        yield from (("Relations", id_, r.name, r.tail, r.source) for r in concept.relations)
        yield from (("Codes", id_, *code) for code in concept.codes)
    yield from (("Retired", *retired) for retired in graph.retired())


def write(graph: GraphRecords, folder: Path, losses: Losses) -> None:
    with ExitStack() as stack:
        files = {name: stack.enter_context(text_file(folder / f"{name}.txt")) for name in HEADERS}
        for name, header in HEADERS.items():
            files[name].write(f"{header}\n")
        for name, *cells in _rows(graph):
            files[name].write(f"{without_controls(piped(cells, losses), losses)}\n")
