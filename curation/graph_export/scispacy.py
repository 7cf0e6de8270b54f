"""A knowledge base for scispaCy's entity linker, which refuses any field but its own."""

import json
from pathlib import Path

from curation.graph_export.records import GraphRecords
from kg.annotated.records import Losses
from kg.exporting import text_file
from kg.graph.members import DEPRECATED


def write(graph: GraphRecords, path: Path, losses: Losses) -> None:
    with text_file(path) as file:
        for concept in graph.concepts():
            if concept.status == DEPRECATED:
                losses["deprecated concepts, which nothing should be linked to"] += 1
            elif concept.terms:  # The linker would otherwise link mentions to types.
                finer = [each.type_name for each in concept.relations if each.type_name]
                entity = {
                    "concept_id": concept.id,
                    "canonical_name": concept.name,
                    "aliases": list(concept.synonyms),
                    "types": [*concept.types, *finer],
                } | ({"definition": concept.definition} if concept.definition else {})
                # ASCII, since scispaCy opens the file in the system's encoding.
                file.write(json.dumps(entity) + "\n")
    for _ in graph.retired():
        pass  # Reading them counts them as left out.
