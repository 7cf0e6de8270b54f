"""Divides the raters' marks on a passage into what they agree on and what they dispute."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from django.db.models import QuerySet

from curation.gold import relation_disputes
from curation.models import Dispute, Passage, Rating
from kg import database
from kg.annotated.relations import Relation
from kg.text.spans import Mark, Span, clusters

Marks = Mapping[str, Sequence[Mark]]  # by rater


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def merged(copies: Sequence[Mark]) -> Mark:
    """One mark for raters' copies of a span. It counts as a suggestion only if all of them were."""
    origins, concepts = {m.origin for m in copies}, {m.concept for m in copies} - {""}
    return copies[0]._replace(
        origin="hand" if len(origins) > 1 else origins.pop(),
        concept=concepts.pop() if len(concepts) == 1 else "",
        comment=" / ".join(dict.fromkeys(m.comment for m in copies if m.comment)),
    )


def divide(marks: Marks) -> tuple[list[Mark], list[dict[str, list[Mark]]]]:
    """The agreed marks, and each rater's version of every other place.

    A flag, or links to different concepts, put a span before the adjudicator even if all agree.
    """
    if len(marks) == 1:
        [only] = marks.values()
        if not any(mark.comment for mark in only):
            return sorted(only), []
    copies: dict[Span, dict[str, Mark]] = {}
    for rater, own in marks.items():
        for mark in own:
            copies.setdefault(mark.span, {})[rater] = mark
    agreed = {
        span: merged(list(found.values()))
        for span, found in copies.items()
        if len(found) == len(marks)
        and not any(mark.comment and mark.origin != "import" for mark in found.values())
        and len({mark.concept for mark in found.values()} - {""}) <= 1
    }
    places = [
        {rater: [copies[s][rater] for s in cluster if rater in copies[s]] for rater in marks}
        for cluster in clusters(copies.keys() - agreed.keys())
    ]
    return sorted(agreed.values()), places


def kind_of(versions: Marks) -> Dispute.Kind:
    made = [tuple(mark.span for mark in own) for own in versions.values() if own]
    if len({tuple(span[:2] for span in own) for own in made}) > 1:
        return Dispute.Kind.BOUNDARY
    if len(set(made)) > 1:
        return Dispute.Kind.LABEL
    return Dispute.Kind.MISSED if len(made) < len(versions) else Dispute.Kind.FLAGGED


def _finished(passage: Passage) -> QuerySet[Rating]:
    ratings = passage.ratings.filter(practice=None).exclude(finished_at=None)
    return ratings.select_related("rater").order_by("rater__name")


def finished_marks(passage: Passage) -> dict[str, list[Mark]]:
    rows = database.select(
        """SELECT r.name, t."rows" FROM curation_rating t JOIN curation_rater r ON r.id = t.rater_id
        WHERE t.passage_id = :passage AND t.practice_id IS NULL AND t.finished_at IS NOT NULL
        ORDER BY r.name""",
        passage=passage.pk,
    )
    return {name: [Mark(*row) for row in json.loads(own)] for name, own in rows}


def settled_spans(marks: Marks, rulings: Iterable[Sequence[Any]]) -> relation_disputes.Settled:
    """`rulings` has the rows of each of the passage's rulings."""
    ruled = {Span(*row[:3]) for rows in rulings for row in rows}
    return relation_disputes.Settled({mark.span for mark in divide(marks)[0]}, ruled)


def found_in(passage: Passage, marks: Marks) -> Iterator[Dispute]:
    for versions in divide(marks)[1]:
        every = [mark for own in versions.values() for mark in own]
        start, end = min(m.start for m in every), max(m.end for m in every)
        shapes = sorted(
            {
                tuple((*m.span.shifted(-start), m.concept, m.comment) for m in own)
                for own in versions.values()
            }
        )
        yield Dispute(
            passage=passage,
            start=start,
            end=end,
            kind=kind_of(versions),
            versions=list(versions.items()),
            signature=digest([start, shapes]),
            likeness=digest([passage.gold_document.document.text[start:end], shapes]),
        )


def _over_relations(passage: Passage, versions: Mapping[str, list[Relation]]) -> Dispute:
    spans = next(filter(None, versions.values()))[0].spans
    signature = digest([passage.pk, sorted({digest(own) for own in versions.values()})])
    return Dispute(
        passage=passage,
        start=min((span.start for span in spans), default=passage.start),
        end=max((span.end for span in spans), default=passage.end),
        kind=Dispute.Kind.RELATION,
        versions=list(versions.items()),
        signature=signature,
        likeness=signature,  # whether a relation holds depends on more than its two names
    )


def _store(passage: Passage, found: list[Dispute]) -> None:
    newest = (
        {ruling.signature: ruling for ruling in passage.rulings.order_by("pk")} if found else {}
    )
    for dispute in found:
        ruling = newest.get(dispute.signature)
        dispute.ruling = None if ruling is None or ruling.is_undo else ruling
    Dispute.objects.bulk_create(found)


def refresh(passage: Passage) -> None:
    """Call it under the graph lock whenever a passage's finished ratings change."""
    database.execute("DELETE FROM curation_dispute WHERE passage_id = :id", id=passage.pk)
    if passage.is_complete:
        _store(passage, list(found_in(passage, finished_marks(passage))))
        refresh_relations(passage)


def refresh_relations(passage: Passage) -> None:
    """Call it under the graph lock whenever a ruling on a passage's spans is made or undone."""
    gold_set = passage.gold_document.gold_set
    if not (gold_set.relation_labels and passage.is_complete):
        return
    passage.disputes.filter(kind=Dispute.Kind.RELATION).delete()
    if None in (rulings := list(passage.disputes.values_list("ruling__rows", flat=True))):
        return
    ratings = list(_finished(passage))
    marks = {rating.rater.name: rating.marks for rating in ratings}
    relations = {rating.rater.name: rating.relations for rating in ratings}
    settled = settled_spans(marks, rulings)
    _, places = relation_disputes.divide(relations, marks, settled, gold_set.symmetric_names)
    _store(passage, [_over_relations(passage, versions) for versions in places])
