"""The concepts' mappings to vocabularies, as one SSSOM mapping set."""

from pathlib import Path

from django.conf import settings

from curation.graph_export.records import GraphRecords
from curation.models import Decision
from curation.sssom import exporting
from curation.terminology.facts import NO_MATCH
from kg import database
from kg.annotated.records import Losses
from kg.exporting import text_file
from kg.graph.identifiers import concept_namespace, iri, slug
from kg.models import Source
from kg.text.keys import tidy

COLUMNS = """subject_id subject_label predicate_id object_id object_label object_source
    mapping_justification reviewer_label mapping_date comment"""
PREDICATES = {
    "exact": "skos:exactMatch",
    "broader": "skos:broadMatch",
    "narrower": "skos:narrowMatch",
    NO_MATCH: "skos:exactMatch",
}
NOTHING = "sssom:NoTermFound"


def write(graph: GraphRecords, path: Path, losses: Losses) -> None:
    mapped = [(c.id, c.name, mapping) for c in graph.concepts() for mapping in c.mappings]
    names, rows = dict(Source.objects.values_list("pk", "name")), []
    prefixes = {settings.TERMLOOM_ID_PREFIX: concept_namespace(), "source": iri("vocabularies/")}
    for chunk in database.chunks(mapped):
        decisions = Decision.objects.select_related("judgement__author")
        made = decisions.in_bulk([mapping.decision for *_, mapping in chunk])
        for id_, name, (vocabulary, match, code, label, decision) in chunk:
            judgement = made[decision].judgement
            rows.append(
                [
                    id_,
                    tidy(name),
                    PREDICATES[match],
                    exporting.declared(names[vocabulary], code, prefixes) if code else NOTHING,
                    label,
                    f"source:{slug(names[vocabulary])}",
                    exporting.JUSTIFICATION,
                    judgement.reviewer,
                    judgement.created_at.date().isoformat(),
                    tidy(judgement.comment),
                ]
            )
    with text_file(path) as file:
        write_row = exporting.begin(file, "concept-mappings", COLUMNS, prefixes, losses)
        for row in rows:
            write_row(row)
    graph.totals["mappings"] = len(rows)
