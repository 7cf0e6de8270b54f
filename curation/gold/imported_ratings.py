"""Stores what an import has read as finished ratings."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from django.db import connection
from django.utils import timezone
from django.utils.translation import gettext

from curation.gold import disputes, marked, related, sets
from curation.models import Dispute, GoldSet, Passage, Rating
from curation.models.gold import Machine
from kg import database
from kg.annotated.records import Annotated, Losses
from kg.annotated.relations import Relation, from_rows, in_order, normalised
from kg.errors import UserError
from kg.text.spans import Mark
from termloom.accounts.models import User

UNNAMED_RATER = "imported"
_MACHINES = frozenset(Machine.values)


class Work(NamedTuple):
    """One rater's, on one passage."""

    passage: int
    rater: int
    marks: list[Mark]
    relations: list[Relation]


def as_ratings(records: list[Annotated]) -> list[Annotated]:
    return [
        r._replace(rater=r.rater or UNNAMED_RATER, marks=r.marks and [*map(_as_imported, r.marks)])
        for r in records
    ]


def _as_imported(mark: Mark) -> Mark:
    """Only a comment made in the editor is a flag, and that is told by the origin."""
    is_suggestion = mark.origin in _MACHINES and not mark.comment
    return mark if is_suggestion else Mark(*mark[:3], "import", mark.concept, mark.comment)


def store_ratings(gold_set: GoldSet, placed: list[tuple[int, Annotated]], losses: Losses) -> int:
    """Call it under the graph lock. Returns how many ratings are new or changed."""
    names = {record.rater for _, record in placed if record.marks is not None}
    raters = {name: _rater(gold_set, name) for name in sorted(names)}
    own = Rating.objects.filter(rater__in=raters.values())
    earlier = {r[:2]: r[2:] for r in own.values_list("passage", "rater", "rows", "relation_rows")}
    created, replaced, symmetric = [], [], gold_set.symmetric_names
    for work in _by_passage(gold_set, placed, raters, losses):
        if (stored := earlier.get(work[:2])) is None:
            created.append(work)
            continue
        marks, relations = [Mark(*row) for row in stored[0]], from_rows(stored[1])
        if (work.marks, work.relations) != (marks, normalised(relations, symmetric)):
            _replace(work)
            replaced.append(work)
    _create(created)
    _settle(gold_set, {work.passage for work in created + replaced})
    return len(created) + len(replaced)


def _rater(gold_set: GoldSet, name: str) -> int:
    user = User.objects.filter(username=name).first()
    return gold_set.raters.get_or_create(name=name, defaults={"user": user})[0].pk


def _by_passage(
    gold_set: GoldSet, placed: list[tuple[int, Annotated]], raters: dict[str, int], losses: Losses
) -> Iterator[Work]:
    passages = defaultdict(list)
    ordered = sets.passages_of(gold_set).order_by("start")
    for row in ordered.values_list("gold_document__document", "pk", "start", "end"):
        passages[row[0]].append(row)
    symmetric, outside, loose = gold_set.symmetric_names, 0, 0
    for document, record in placed:
        if record.marks is None:
            continue
        waiting = _relations(record, symmetric) if record.relations else []
        outside += len(record.marks)
        for _, passage, start, end in passages[document]:
            marks = [mark for mark in record.marks if start <= mark.start and mark.end <= end]
            # The first passage also takes those between concepts.
            held = [r for r in waiting if all(start <= s.start and s.end <= end for s in r.spans)]
            waiting = in_order({*waiting} - {*held}) if held else waiting
            outside -= len(marks)
            yield Work(passage, raters[record.rater], marks, held)
        loose += len(waiting)
    losses["spans across the end of a passage"] += outside
    losses["relations across the end of a passage"] += loose


def _relations(record: Annotated, symmetric: Collection[str]) -> list[Relation]:
    """What the file says both ways is two relations, unless the set's label is symmetric too."""
    reverses = (each.reversed() for each in record.relations if each.is_symmetric)
    return normalised([*record.relations, *reverses], symmetric)


def _create(new: Sequence[Work]) -> None:
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    # Keys that rise are much the quickest to index.
    keys = sorted(uuid.uuid4().hex for _ in new)
    database.insert(
        Rating,
        "key passage_id rater_id rows relation_rows"
        " is_imported dismissed revision place seconds finished_at",
        ((key, *work, True, "[]", 0, 0, 0, now) for key, work in zip(keys, new, strict=True)),
    )
    gained: dict[int, list[int]] = defaultdict(list)
    for passage, count in Counter(work.passage for work in new).items():
        gained[count].append(passage)
    for count, ids in gained.items():
        for chunk in database.chunks(ids):
            database.execute(
                "UPDATE curation_passage SET finished = finished + :count WHERE id IN :ids",
                count=count,
                ids=chunk,
            )


def _replace(work: Work) -> None:
    rating = Rating.objects.get(passage=work.passage, rater=work.rater)
    if not rating.is_imported:
        document = rating.passage.gold_document.document
        raise UserError(
            gettext(
                "%(rater)s has annotated %(document)s in the editor. "
                "Import the files under another annotator's name."
            )
            % {"rater": rating.rater.name, "document": document.identifier}
        )
    changes = {"remove": rating.rows, "add": work.marks}
    if rating.relation_rows or work.relations:
        changes |= {"unrelate": rating.relation_rows, "relate": work.relations}
    rating.edits.create(token=uuid.uuid4().hex, changes=changes)
    rating.rows, rating.relation_rows = work.marks, work.relations
    rating.save(update_fields=["rows", "relation_rows"])


def _settle(gold_set: GoldSet, touched: set[int]) -> None:
    """An imported rating flags nothing, so a passage that has no other is in no dispute."""
    shared = sets.passages_of(gold_set).filter(finished__gt=1)
    ratings = marked.finished_ratings(gold_set, passage__in=shared)
    relations = related.finished_ratings(gold_set, passage__in=shared)
    disputed = Dispute.objects.filter(passage__gold_document__gold_set=gold_set)
    doubtful = set(disputed.values_list("passage", flat=True)) & touched
    for passage in ratings.keys() & touched:
        differ = len({tuple(own) for own in relations[passage].values()}) > 1
        if differ or disputes.divide(ratings[passage])[1]:
            doubtful.add(passage)
    for chunk in database.chunks(sorted(doubtful), 500):
        found = Passage.objects.select_related("gold_document__document", "gold_document__gold_set")
        for each in found.filter(pk__in=chunk).order_by("pk"):
            disputes.refresh(each)
