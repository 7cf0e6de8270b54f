"""Reading a corpus and its mentions out of the database, as tables."""

import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from curation.terms import overlay
from kg import database
from kg.graph import sightings
from kg.models import ConceptState, Document, GraphVersion, Membership, Source
from kg.snapshots import Progress
from kg.text.keys import tidy
from kg.types.scheme import UNTYPED
from patents import numbers, register, technologies
from patents.analysis import state
from patents.codes import subclasses

DOCUMENTS_AT_ONCE = 250
OPENING_LENGTH = 50
_SPACE = re.compile(r"\s*")
_TEXTS = pl.List(pl.String)
DOCUMENTS: dict[str, Any] = {
    "document": pl.Int64, "identifier": pl.String, "title": pl.String, "date": pl.Date,
    "family": pl.String, "assignees": _TEXTS, "codes": _TEXTS, "technologies": _TEXTS,
}  # fmt: skip
# `first` and `last` bound the mention's sentence, and the next sentence starts at `next`.
PLACES: dict[str, Any] = {"concept": pl.Int64, "document": pl.Int64} | dict.fromkeys(
    ["start", "end", "first", "last", "next"], pl.Int32
)


def _frame(schema: dict[str, Any], rows: list[Any]) -> pl.DataFrame:
    return pl.DataFrame(rows, schema=schema, orient="row")


class Gathering:
    """Use it inside one snapshot of the database."""

    def __init__(self, corpus: Source, version: GraphVersion) -> None:
        self.version = version
        self.members = Membership.objects.filter(version=version, concept__isnull=False)
        self.concept_of = dict(self.members.values_list("term", "concept"))
        self.applications = register.Applications(register.stored(corpus.pk)[0])
        self.gold_dates = dict(state.dated_gold(corpus).values_list("document", "date"))
        self.technologies = technologies.lists()
        listed = Document.objects.listed(corpus=corpus)
        read = listed & sightings.documents_of(version.tagging)
        named = {pk: numbers.number_in(name) for pk, name in read.values_list("pk", "identifier")}
        # Texts that came as plain files or as gold may be several publications of one application.
        ordered = sorted(named.values(), key=register.earliest_first, reverse=True)
        counted = set({self.applications.key(number): number for number in ordered}.values())
        self.numbers = {pk: number for pk, number in named.items() if number in counted}
        self.unread, self.repeated = listed.count() - len(named), len(named) - len(self.numbers)

    def batches(self, progress: Progress) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
        """Some documents, and the places of the concepts in them. There is always one batch."""
        finder = technologies.Finder(self.technologies)
        chunks = list(database.chunks(sorted(self.numbers), DOCUMENTS_AT_ONCE)) or [[]]
        for done, ids in enumerate(chunks):
            progress(done * DOCUMENTS_AT_ONCE, len(self.numbers))
            marked = overlay.corrected(self.version.pk, ids)
            documents, places = [], list[tuple[int, ...]]()
            for each in Document.objects.filter(pk__in=ids):
                documents.append((*self._details(each), finder.in_text(each.text)))
                places += self._places(each, marked[each.pk])
            yield _frame(DOCUMENTS, documents), _frame(PLACES, places)

    def _details(self, document: Document) -> tuple[Any, ...]:
        facts = self.applications.facts(self.numbers[document.pk])
        title = document.title or facts.title or f"{tidy(document.text[:OPENING_LENGTH])} …"
        date = facts.date or self.gold_dates.get(document.pk)
        lists = list(facts.assignees), subclasses(facts.codes)
        return document.pk, document.identifier, title, date, facts.family or None, *lists

    def _places(self, document: Document, marked: overlay.Places) -> Iterator[tuple[int, ...]]:
        text = document.text
        for term, spans in marked.items():
            if concept := self.concept_of.get(term):
                for start, end, first, last in spans:
                    following = _SPACE.match(text, last).end()  # type: ignore[union-attr]
                    yield concept, document.pk, start, end, first, last, following

    def concepts(self) -> pl.DataFrame:
        states = ConceptState.objects.filter(version=self.version)
        rows = states.values_list("concept", "preferred__text", "types")
        schema = {"concept": pl.Int64, "name": pl.String, "types": _TEXTS}
        return _frame(schema, [(pk, name, types or [UNTYPED]) for pk, name, types in rows])

    def names(self) -> pl.DataFrame:
        schema = {"concept": pl.Int64, "key": pl.String, "is_heading": pl.Boolean}
        return _frame(schema, list(self.members.values_list("concept", "term__key", "is_heading")))
