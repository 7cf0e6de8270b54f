"""The database's documents, vocabularies and decisions, as the tables that stages read."""

import polars as pl

from curation.regrouping import standing_at
from curation.verdicts import APART, Verdict
from kg import database
from kg.models import Document, Graph, Term, VocabularyEntry
from mlpipeline.stages import tables

TAUGHT = {Verdict.SAME, Verdict.NOT_A_TERM, *APART}


def documents() -> pl.DataFrame:
    rows = Document.objects.visible().order_by("pk")
    return tables.table(tables.DOCUMENTS, rows.values_list(*tables.DOCUMENTS))


def vocabulary() -> pl.DataFrame:
    entries = VocabularyEntry.objects.filter(added_by__finished=True).order_by("pk")
    return tables.table(
        tables.VOCABULARY, entries.values_list("vocabulary__name", "code", "text", "semantic_type")
    )


def decisions() -> pl.DataFrame:
    """The decisions that stood at the last Retrain."""
    taught = [s for s in standing_at(Graph.objects.get().training_position) if s.verdict in TAUGHT]
    names: dict[int | None, tuple[str | None, str | None]] = {None: (None, None)}
    for chunk in database.chunks({term for statement in taught for term in statement.terms}):
        for pk, text, sense in Term.objects.filter(pk__in=chunk).values_list("pk", "text", "sense"):
            names[pk] = text, sense
    return tables.table(
        tables.DECISIONS, ((s.verdict, *names[s.left], *names[s.right]) for s in taught)
    )


SOURCES = {"documents": documents, "vocabulary": vocabulary, "decisions": decisions}
