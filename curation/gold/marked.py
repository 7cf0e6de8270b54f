"""A set's documents with their marks: as one rater left them, or as adjudicated."""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from django.db.models import F

from curation.gold import disputes, sets
from curation.models import Dispute, GoldDocument, GoldSet, GoldVersion, Passage
from kg.annotated.records import Annotated
from kg.annotated.relations import Relation
from kg.readers.texts import Text
from kg.text.spans import Mark

MarksByDocument = dict[int, list[Mark]]  # by the id of the GoldDocument


class Listed(NamedTuple):
    """A document of a set, at a fraction of the cost of its two model objects."""

    document: int
    side: str
    identifier: str
    text: str
    title_length: int
    date: datetime.date | None
    is_tokenised: bool

    def record(self, marks: list[Mark], relations: Sequence[Relation] = ()) -> Annotated:
        text = Text(self.identifier, self.text, self.title_length)
        written = self.date.isoformat() if self.date else ""
        return Annotated(text, marks, "", self.is_tokenised, written, None, relations)

    def passage_record(
        self, passage: Passage, marks: list[Mark], relations: Sequence[Relation]
    ) -> Annotated:
        start, end = passage.start, passage.end
        text = Text(f"{self.identifier}:{start}-{end}", self.text[start:end])
        moved = [Mark(*mark.span.shifted(-start), *mark[3:]) for mark in marks]
        return self.record(moved, [r.shifted(-start) for r in relations])._replace(document=text)


def finished_ratings(gold_set: GoldSet, **only: object) -> dict[int, dict[str, list[Mark]]]:
    """By passage, then by rater."""
    found: dict[int, dict[str, list[Mark]]] = defaultdict(dict)
    finished = (
        sets.ratings_of(gold_set).filter(**only).exclude(finished_at=None).order_by("rater__name")
    )
    for passage, rater, rows in finished.values_list("passage", "rater__name", "rows"):
        found[passage][rater] = [Mark(*row) for row in rows]
    return found


def _whole_documents(gold_set: GoldSet, by_passage: Mapping[int, list[Mark]]) -> MarksByDocument:
    """A document with a passage missing would pass off that passage as having no entities."""
    marks: MarksByDocument = defaultdict(list)
    unfinished = set()
    for passage, document in sets.passages_of(gold_set).values_list("pk", "gold_document"):
        marks[document] += by_passage.get(passage, ())
        if passage not in by_passage:
            unfinished.add(document)
    return {pk: sorted(marks[pk]) for pk in sorted(marks.keys() - unfinished)}


def by_rater(gold_set: GoldSet) -> dict[str, MarksByDocument]:
    ratings = finished_ratings(gold_set)
    return {
        name: _whole_documents(
            gold_set, {p: own[name] for p, own in ratings.items() if name in own}
        )
        for name in sorted({name for own in ratings.values() for name in own})
    }


def adjudicated(gold_set: GoldSet) -> MarksByDocument:
    """The documents that all their raters have finished, and that have no open dispute."""
    ratings = finished_ratings(gold_set)
    passages = sets.passages_of(gold_set)
    complete = passages.filter(finished__gte=F("needed")).values_list("pk", flat=True)
    settled = {pk: disputes.divide(ratings[pk])[0] for pk in complete}
    ruled = Dispute.objects.filter(passage__in=passages).values_list("passage", "ruling__rows")
    for passage, rows in ruled:
        if rows is None:
            settled.pop(passage, None)
        elif passage in settled:
            own = {mark.span for mark in settled[passage]}
            settled[passage] += [mark for row in rows if (mark := Mark(*row)).span not in own]
    return _whole_documents(gold_set, settled)


def frozen(version: GoldVersion) -> MarksByDocument:
    return {
        each.gold_document_id: each.marks for each in version.documents.order_by("gold_document")
    }


def documents_of(gold_set: GoldSet) -> dict[int, GoldDocument]:
    return gold_set.documents.select_related("document").in_bulk()


def record_of(
    each: GoldDocument, marks: list[Mark], relations: Sequence[Relation] = ()
) -> Annotated:
    own = each.document
    stored = own.pk, own.side, own.identifier, own.text, own.title_length
    return Listed(*stored, each.date, each.is_tokenised).record(marks, relations)


def listed(gold_set: GoldSet) -> dict[int, Listed]:
    """By the id of the GoldDocument."""
    of_document = (f"document__{name}" for name in ("side", "identifier", "text", "title_length"))
    rows = gold_set.documents.values_list("pk", "document", *of_document, "date", "is_tokenised")
    return {pk: Listed(*row) for pk, *row in rows}


def loose_passages(
    gold_set: GoldSet, whole: Mapping[str, MarksByDocument]
) -> Iterator[tuple[str, Passage, list[Mark]]]:
    """Each rater's finished passages of the documents that are not in their part of `whole`."""
    ratings = finished_ratings(gold_set)
    rated = sets.passages_of(gold_set).filter(finished__gt=0).order_by("pk")
    for pk, document, start, end in rated.values_list("pk", "gold_document", "start", "end"):
        for name, marks in ratings[pk].items():
            if document not in whole[name]:
                yield name, Passage(pk, gold_document_id=document, start=start, end=end), marks


def counts(records: Sequence[Annotated]) -> dict[str, int]:
    """For a job's result, which speaks of relations only if there are any."""
    relations = sum(len(record.relations) for record in records)
    spans = sum(len(record.marks or ()) for record in records)
    return {"spans": spans} | ({"relations": relations} if relations else {})
