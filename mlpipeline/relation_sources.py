"""The database's triples and decisions about them as tables, and a run's predictions as rows."""

from collections.abc import Mapping, Sequence

import polars as pl
from django.db.models import QuerySet

from curation.models import Decision, Status
from curation.regrouping import Component, standing_at
from curation.triples.enqueueing import Question, enqueue_triples
from curation.verdicts import RELATING, Verdict
from kg import database
from kg.graph.members import Summary
from kg.models import Import, ImportedTriple, PredictedTriple, RelationType, Source, Term
from kg.relations.ends import match_ends
from mlpipeline.artifacts import Artifact
from mlpipeline.stages import relation_tables, tables


def has_triples() -> bool:
    """Without any, a run leaves out the relation stages."""
    added = Decision.objects.filter(verdict=Verdict.RELATED, status=Status.STANDING)
    return Source.objects.visible().filter(kind=Source.Kind.TRIPLES).exists() or added.exists()


def relation_types() -> pl.DataFrame:
    return tables.table(relation_tables.TYPES, (t.scheme for t in RelationType.objects.visible()))


def triples(imports: QuerySet[Import]) -> pl.DataFrame:
    rows = ImportedTriple.objects.filter(added_by__in=imports).order_by("pk")
    columns = "head__code head__name relation__name tail__code tail__name"
    return tables.table(relation_tables.TRIPLES, rows.values_list(*columns.split()))


def decisions(position: int) -> pl.DataFrame:
    stated = [(s.triple(int), not s.denies) for s in standing_at(position) if s.verdict in RELATING]
    found = [(*triple, holds) for triple, holds in stated if triple]
    names: dict[int, tuple[str, str]] = {}
    for chunk in database.chunks({term for row in found for term in (row[0], row[2])}):
        names |= {t.pk: (t.text, t.sense) for t in Term.objects.filter(pk__in=chunk)}
    rows = ((*names[head], relation, *names[tail], holds) for head, relation, tail, holds in found)
    return tables.table(relation_tables.DECISIONS, rows)


def write_relations(
    version: int,
    extraction: Artifact | None,
    ids: Sequence[int],
    graph: Component,
    concepts: Mapping[int, Summary],
) -> None:
    """Into a hidden version. `ids` are the permanent ids of the run's terms."""
    match_ends(version)
    if extraction is None:
        return
    id_of = dict(RelationType.objects.values_list("name", "pk"))
    predictions, questions = (
        [(ids[head], id_of[name], ids[tail], *rest) for head, name, tail, *rest in rows.iter_rows()]
        for rows in map(extraction.table, ("predictions", "questions"))
    )
    database.insert(
        PredictedTriple,
        "version_id head_id relation_id tail_id chance is_asserted sentences evidence",
        ((version, *row) for row in predictions),
    )
    enqueue_triples(version, map(Question._make, questions), graph, concepts)
