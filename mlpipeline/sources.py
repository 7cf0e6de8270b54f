"""The database's documents, vocabularies and decisions, as the tables that stages read."""

import json
from collections import Counter

import polars as pl

from curation.gold import marked
from curation.models import GoldSet
from curation.regrouping import standing_at
from curation.terms.rules import rules_of
from curation.verdicts import APART, MARKING, Verdict
from kg import database
from kg.annotated.records import without_overlaps
from kg.models import Document, Graph, SemanticType, Term, VocabularyEntry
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


def types() -> pl.DataFrame:
    finer = SemanticType.objects.exclude(broader=None)
    return tables.table(tables.TYPES, finer.values_list("name", "broader__name"))


def rules() -> pl.DataFrame:
    """The decisions on terms and boundaries that stood at the last Retrain."""
    marking = [
        s for s in standing_at(Graph.objects.get().training_position) if s.verdict in MARKING
    ]
    texts: dict[int, str] = {}
    for chunk in database.chunks({statement.left for statement in marking}):
        texts |= Term.objects.filter(pk__in=chunk, sense="").values_list("pk", "text")
    return tables.table(
        tables.RULES, ([json.dumps(rule)] for rule in rules_of(marking, texts, by_type=True))
    )


def gold() -> pl.DataFrame:
    """The latest frozen version of each gold set. Of two sets on one document, the later counts."""
    rows = {}
    for gold_set in GoldSet.objects.order_by("pk"):
        if version := gold_set.versions.order_by("number").last():
            document_of = dict(gold_set.documents.values_list("pk", "document"))
            meanings = {label["name"]: label["types"] for label in gold_set.labels}
            for pk, marks in marked.frozen(version).items():
                kept = without_overlaps(marks, Counter())
                labels = [mark.label for mark in kept]
                meant = json.dumps({label: [] for label in labels} | meanings)
                rows[document_of[pk]] = [list(mark[:2]) for mark in kept], labels, meant
    return tables.table(tables.GOLD_MARKS, ((pk, *row) for pk, row in sorted(rows.items())))


SOURCES = {
    source.__name__: source for source in (documents, vocabulary, types, decisions, rules, gold)
}
