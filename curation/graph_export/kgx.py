"""KGX TSV: nodes and edges in the Biolink Model. KGX reads these without any quoting."""

import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from curation.graph_export.cells import piped, without_controls
from curation.graph_export.records import GraphRecords
from curation.relations import Origin
from kg.annotated.records import Losses
from kg.exporting import guarded, text_file
from kg.graph.members import DEPRECATED
from kg.relations.scheme import INTERACTION, IS_A

NODE_COLUMNS = (
    "id category name synonym xref semantic_type provided_by deprecated replaced_by "
    "description status"
)
EDGE_COLUMNS = (
    "id subject predicate object original_predicate knowledge_level agent_type "
    "primary_knowledge_source"
)
PROVIDER = "infores:termloom"
ANY_CATEGORY = "NamedThing"
CATEGORIES = {
    "anatomy": "AnatomicalEntity",
    "chemical or drug": "ChemicalEntity",
    "chemical": "ChemicalEntity",
    "drug": "Drug",
    "gene": "Gene",
    "protein": "Protein",
    "anatomical abnormality": "DiseaseOrPhenotypicFeature",
    "disease": "Disease",
    "disease or syndrome": "Disease",
    "injury or poisoning": "DiseaseOrPhenotypicFeature",
    "mental or behavioral dysfunction": "Disease",
    "neoplastic process": "Disease",
    "pathology": "PathologicalProcess",
    "sign, symptom or finding": "PhenotypicFeature",
    "physiology": "PhysiologicalProcess",
    "eukaryote": "OrganismTaxon",
    "microorganism": "OrganismTaxon",
    "diagnostic procedure": "Procedure",
    "laboratory procedure": "Procedure",
    "therapeutic or preventive procedure": "Procedure",
    "research activity or technique": "Activity",
    "medical device": "Device",
    "research device": "Device",
}
PREDICATES = {
    IS_A: "subclass_of",
    "part of": "part_of",
    "may treat": "treats_or_applied_or_studied_to_treat",
    "involved in": "participates_in",
    "found in taxon": "in_taxon",
    "active ingredient in": "is_active_ingredient_of",
    "expressed in": "expressed_in",
    "may cause": "contributes_to",
    "encoded by": "gene_product_of",
    INTERACTION: "interacts_with",
}
ANY_PREDICATE = "related_to"
# knowledge_level and agent_type
PROVENANCE = {
    Origin.CURATED: ("knowledge_assertion", "manual_agent"),
    Origin.PREDICTED: ("prediction", "text_mining_agent"),
    Origin.IMPORTED: ("knowledge_assertion", "not_provided"),
}


def _categories(types: Sequence[str]) -> str:
    known = [CATEGORIES[name.casefold()] for name in types if name.casefold() in CATEGORIES]
    return "|".join(f"biolink:{name}" for name in dict.fromkeys(known or [ANY_CATEGORY]))


def write(graph: GraphRecords, folder: Path, losses: Losses) -> None:
    def put(file: TextIO, *cells: str) -> None:
        file.write("\t".join([without_controls(c, losses) for c in guarded(cells, losses)]) + "\n")

    with text_file(folder / "nodes.tsv") as nodes, text_file(folder / "edges.tsv") as edges:
        put(nodes, *NODE_COLUMNS.split())
        put(edges, *EDGE_COLUMNS.split())
        for concept in graph.concepts():
            lists = (piped(own, losses) for own in (concept.synonyms, concept.xrefs, concept.types))
            put(
                nodes,
                concept.id,
                _categories(concept.types),
                concept.name,
                *lists,
                PROVIDER,
                "true" if concept.status == DEPRECATED else "",
                concept.replaced_by,
                concept.definition,
                concept.status,
            )
            for name, tail, source, _ in concept.relations:
                # The same edge has the same id in every export.
                edge = uuid.uuid5(uuid.NAMESPACE_URL, f"{concept.id} {name} {tail} {source}").urn
                predicate = f"biolink:{PREDICATES.get(name, ANY_PREDICATE)}"
                put(edges, edge, concept.id, predicate, tail, name, *PROVENANCE[source], PROVIDER)
        for id_, name, heir in graph.retired():
            put(nodes, id_, _categories([]), name, "", "", "", PROVIDER, "true", heir, "", "")
