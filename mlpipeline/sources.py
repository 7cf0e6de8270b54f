"""The database's documents, vocabularies and decisions, as the tables that stages read."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import polars as pl
from django.db.models import Exists, Max, OuterRef, QuerySet

from curation.gold import marked
from curation.models import Change, GoldSet, GoldVersion
from curation.regrouping import standing_at
from curation.terms.rules import rules_of
from curation.verdicts import APART, MARKING, RELATING, Verdict
from kg import database
from kg.annotated.records import without_overlaps
from kg.models import (
    Document,
    Graph,
    Import,
    SemanticType,
    Source,
    Term,
    VocabularyEntry,
)
from mlpipeline import relation_sources
from mlpipeline.stages import relation_tables, tables

TAUGHT = {Verdict.SAME, Verdict.NOT_A_TERM, *APART}
DOCUMENTS_AT_ONCE = 1000


@dataclass(frozen=True)
class Selection:
    """Ids of what to read; None is all there is."""

    corpora: Collection[int] | None = None
    vocabularies: Collection[int] | None = None
    gold_sets: Collection[int] | None = None
    position: int | None = None  # of the last judgement to learn from; None is the last Retrain's

    def imports(self, kind: str) -> QuerySet[Import]:
        chosen = {"corpus": self.corpora, "vocabulary": self.vocabularies}.get(kind)
        found = Import.objects.filter(finished=True, source__kind=kind).order_by("pk")
        found = found.filter(source__withdrawn=False)
        return found if chosen is None else found.filter(source__in=chosen)

    def has_every_corpus(self) -> bool:
        withdrawn = Source.objects.filter(kind=Source.Kind.CORPUS, withdrawn=True)
        return self.corpora is None and not withdrawn.exists()

    def gold_versions(self) -> list[GoldVersion]:
        """Each set's latest frozen version."""
        sets = GoldSet.objects.order_by("pk")
        chosen = sets if self.gold_sets is None else sets.filter(pk__in=self.gold_sets)
        return [found for each in chosen if (found := each.versions.order_by("number").last())]

    def log_position(self) -> int:
        return Graph.objects.get().training_position if self.position is None else self.position


EVERYTHING = Selection()


class State(NamedTuple):
    """Where a table would come from, found without reading it."""

    stamp: str
    origin: dict[str, Any]


def _state(schema: tables.Schema, content: Any, **origin: Any) -> State:
    return State(hashlib.sha256(repr((schema, content)).encode()).hexdigest(), origin)


def _named(imports: QuerySet[Import]) -> list[dict[str, Any]]:
    names = dict(imports.values_list("source", "source__name"))
    return [{"id": pk, "name": name} for pk, name in names.items()]


def _documents_state(selection: Selection) -> State:
    imports = adding = selection.imports(Source.Kind.CORPUS)
    is_whole = selection.has_every_corpus()
    if is_whole and not imports.filter(removed__gt=0).exists():
        # Then listing a document a second time changes nothing.
        adding = imports.filter(Exists(Document.objects.filter(first_import=OuterRef("pk"))))
    content = is_whole, list(adding.values_list("pk", flat=True))
    return _state(tables.DOCUMENTS, content, sources=_named(imports))


def _vocabulary_state(selection: Selection) -> State:
    imports = selection.imports(Source.Kind.VOCABULARY)
    content = list(imports.values_list("pk", "source__name"))
    return _state(tables.VOCABULARY, content, sources=_named(imports))


def _triples_state(selection: Selection) -> State:
    imports = selection.imports(Source.Kind.TRIPLES)
    content = list(imports.values_list("pk", flat=True))
    return _state(relation_tables.TRIPLES, content, sources=_named(imports))


def _log_state(schema: tables.Schema, verdicts: Collection[str], selection: Selection) -> State:
    position = selection.log_position()
    changes = Change.objects.filter(cause__lte=position, decision__verdict__in=verdicts)
    return _state(schema, changes.aggregate(last=Max("pk")), position=position)


def _gold_state(selection: Selection) -> State:
    versions = selection.gold_versions()
    content = [(version.pk, version.gold_set.labels) for version in versions]
    return _state(tables.GOLD_MARKS, content, versions=list(map(gold_origin, versions)))


def gold_origin(version: GoldVersion) -> dict[str, Any]:
    return {"id": version.gold_set_id, "name": version.gold_set.name, "number": version.number}


def documents(selection: Selection = EVERYTHING) -> Iterator[pl.DataFrame]:
    """In the order of their ids, and in at least one part."""
    listed = Document.objects.listed(added_by__in=selection.imports(Source.Kind.CORPUS))
    rows, after = listed.order_by("pk").values_list(*tables.DOCUMENTS), 0
    while True:
        page = list(rows.filter(pk__gt=after)[:DOCUMENTS_AT_ONCE])
        yield tables.table(tables.DOCUMENTS, page)
        if len(page) < DOCUMENTS_AT_ONCE:
            return
        after = page[-1][0]


def vocabulary(selection: Selection = EVERYTHING) -> pl.DataFrame:
    imports = selection.imports(Source.Kind.VOCABULARY)
    entries = VocabularyEntry.objects.filter(added_by__in=imports).order_by("pk")
    return tables.table(
        tables.VOCABULARY, entries.values_list("vocabulary__name", "code", "text", "semantic_type")
    )


def decisions(selection: Selection = EVERYTHING) -> pl.DataFrame:
    """The decisions that stood at the last Retrain."""
    taught = [s for s in standing_at(selection.log_position()) if s.verdict in TAUGHT]
    names: dict[int | None, tuple[str | None, str | None]] = {None: (None, None)}
    for chunk in database.chunks({term for statement in taught for term in statement.terms}):
        # The encoders would take a translation into a third language for English.
        known = Term.objects.filter(pk__in=chunk, language__in=["en", "zh"])
        names |= {pk: (text, sense) for pk, text, sense in known.values_list("pk", "text", "sense")}
    taught = [s for s in taught if s.left in names and s.right in names]
    return tables.table(
        tables.DECISIONS, ((s.verdict, *names[s.left], *names[s.right]) for s in taught)
    )


def types(selection: Selection = EVERYTHING) -> pl.DataFrame:
    finer = SemanticType.objects.exclude(broader=None)
    return tables.table(tables.TYPES, finer.values_list("name", "broader__name"))


def rules(selection: Selection = EVERYTHING) -> pl.DataFrame:
    """The decisions on terms and boundaries that stood at the last Retrain."""
    marking = [s for s in standing_at(selection.log_position()) if s.verdict in MARKING]
    texts: dict[int, str] = {}
    for chunk in database.chunks({statement.left for statement in marking}):
        texts |= Term.objects.filter(pk__in=chunk, sense="").values_list("pk", "text")
    return tables.table(
        tables.RULES, ([json.dumps(rule)] for rule in rules_of(marking, texts, by_type=True))
    )


def gold(selection: Selection = EVERYTHING) -> pl.DataFrame:
    """The latest frozen version of each gold set. Of two sets on one document, the later counts."""
    rows = {}
    for version in selection.gold_versions():
        document_of = dict(version.gold_set.documents.values_list("pk", "document"))
        meanings = {label["name"]: label["types"] for label in version.gold_set.labels}
        for pk, marks in marked.frozen(version).items():
            kept = without_overlaps(marks, Counter())
            labels = [mark.label for mark in kept]
            meant = json.dumps({label: [] for label in labels} | meanings)
            rows[document_of[pk]] = [list(mark[:2]) for mark in kept], labels, meant
    return tables.table(tables.GOLD_MARKS, ((pk, *row) for pk, row in sorted(rows.items())))


class Reader(NamedTuple):
    read: Callable[[Selection], pl.DataFrame | Iterator[pl.DataFrame]]
    state: Callable[[Selection], State]


SOURCES = {
    "documents": Reader(documents, _documents_state),
    "vocabulary": Reader(vocabulary, _vocabulary_state),
    "types": Reader(types, lambda selection: _state(tables.TYPES, types(selection).rows())),
    "decisions": Reader(decisions, partial(_log_state, tables.DECISIONS, TAUGHT)),
    "rules": Reader(rules, partial(_log_state, tables.RULES, MARKING)),
    "gold": Reader(gold, _gold_state),
    "relation_types": Reader(
        lambda _: relation_sources.relation_types(),
        lambda _: _state(relation_tables.TYPES, relation_sources.relation_types().rows()),
    ),
    "triples": Reader(
        lambda selection: relation_sources.triples(selection.imports(Source.Kind.TRIPLES)),
        _triples_state,
    ),
    "relation_decisions": Reader(
        lambda selection: relation_sources.decisions(selection.log_position()),
        partial(_log_state, relation_tables.DECISIONS, RELATING),
    ),
}
