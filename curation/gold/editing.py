"""An annotator's edits to their own rating, and finishing and reopening it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Annotated, Literal
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.utils import timezone
from django.utils.translation import gettext
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from curation.gold import blindness, disputes, sets
from curation.log import MAX_COMMENT_LENGTH, MAX_TOKEN_LENGTH
from curation.models import GoldDocument, GoldSet, Passage, Rater, Rating
from kg import database, instances
from kg.annotated.relations import Relation, from_rows, in_order, normalised
from kg.errors import UserError
from kg.graph import ledger, store
from kg.models import Concept, Document
from kg.text.spans import Mark, any_overlap
from termloom.accounts.models import User

MAX_SECONDS_PER_EDIT = 3600

Origin = Literal["hand", "repeat", "dictionary", "tagger", "file"]
Text = Annotated[str, StringConstraints(max_length=MAX_COMMENT_LENGTH, pattern=r"^[^\x00]*$")]
Place = tuple[int, int, Text]
Row = tuple[int, int, Text, Origin, Text, Text]
Link = tuple[Place, Place, Text]  # the head, the tail and the label


class Changes(BaseModel):
    """Removals apply first. A span is known by place and label, so two tabs cannot double it."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    token: str = Field(min_length=1, max_length=MAX_TOKEN_LENGTH, pattern=r"^[\w-]+$")
    remove: list[Row] = []  # as the sender knows them
    add: list[Row] = []
    dismiss: list[Place] = []
    restore: list[Place] = []
    unrelate: list[Link] = []
    relate: list[Link] = []
    place: int | None = Field(None, ge=0, lt=2**31)
    seconds: float = Field(0, ge=0)


class Finished(UserError):
    """The edit is sound, and can be sent again once the rating is reopened."""


def own_rating(user: User, key: UUID) -> Rating:
    """With its rater, set, passage and document."""
    found = instances.first(
        {"t": Rating, "r": Rater, "s": GoldSet, "p": Passage, "g": GoldDocument, "d": Document},
        """FROM curation_rating t JOIN curation_rater r ON r.id = t.rater_id
        JOIN curation_goldset s ON s.id = r.gold_set_id
        JOIN curation_passage p ON p.id = t.passage_id
        JOIN curation_golddocument g ON g.id = p.gold_document_id
        JOIN kg_document d ON d.id = g.document_id WHERE t."key" = :key AND r.user_id = :user""",
        key=UUID(str(key)).hex,
        user=user.pk,
    )
    if not found:
        raise PermissionDenied(gettext("Only its own annotator can open this work."))
    rating, rater, gold_set, passage, gold_document, document = found
    rating.rater, rater.gold_set = rater, gold_set
    rating.passage, passage.gold_document, gold_document.document = passage, gold_document, document
    if gold_document.gold_set_id == gold_set.pk:  # Practice comes from another.
        gold_document.gold_set = gold_set
    return rating


@contextmanager
def _working_on(user: User, key: UUID) -> Iterator[Rating]:
    with store.graph_lock():
        rating = own_rating(user, key)
        if user.pk not in sets.working_raters(rating.rater.gold_set):
            raise PermissionDenied(gettext("You are no longer an annotator of this gold set."))
        yield rating


def check_marks(gold_set: GoldSet, passage: Passage, marks: Collection[Mark]) -> None:
    text = passage.gold_document.document.text
    for mark in marks:
        if not passage.holds(mark.span) or not text[mark.start : mark.end].strip():
            raise UserError(
                gettext("A span must hold some of the passage's text and stay inside it.")
            )
        if mark.label not in gold_set.label_names:
            raise UserError(
                gettext("The set has no label '%(label)s'. Reload the page.")
                % {"label": mark.label[:100]}
            )


def check_relation_labels(gold_set: GoldSet, relations: Collection[Relation]) -> None:
    if unknown := {relation.label for relation in relations} - set(gold_set.relation_names):
        message = gettext("The set has no relation '%(label)s'. Reload the page.")
        raise UserError(message % {"label": min(unknown)[:100]})


def _check_concepts(marks: Collection[Mark], known: Collection[str]) -> None:
    for concept in {mark.concept for mark in marks} - {"", *known}:
        if not Concept.objects.filter(pk=ledger.parse_curie(concept) or 0).exists():
            raise UserError(
                gettext("There is no concept %(concept)s.") % {"concept": repr(concept)[:40]}
            )


def edit(user: User, key: UUID, changes: Changes) -> Rating:
    """Apply all of the changes or none, and return the rating as it then is."""
    with _working_on(user, key) as rating:
        if database.select(
            "SELECT 1 FROM curation_edit WHERE rating_id = :rating AND token = :token",
            rating=rating.pk,
            token=changes.token,
        ):
            return rating
        fields = {"remove", "add", "dismiss", "restore", "unrelate", "relate"}
        if logged := changes.model_dump(include=fields, exclude_defaults=True):
            _apply(rating, changes)
            rating.edits.create(token=changes.token, changes=logged)
        if not rating.finished_at:
            rating.place = rating.place if changes.place is None else changes.place
            rating.seconds += min(changes.seconds, MAX_SECONDS_PER_EDIT)
            rating.save()
        return rating


def _apply(rating: Rating, changes: Changes) -> None:
    if rating.finished_at:
        raise Finished(gettext("This passage is finished. Reopen it to save your changes."))
    gold_set, added = rating.rater.gold_set, [Mark(*row) for row in changes.add]
    named = [Mark(*place) for place in changes.dismiss]
    check_marks(gold_set, rating.passage, added + named)
    _check_concepts(added, {mark.concept for mark in rating.marks})
    marks = {mark.span: mark for mark in rating.marks}
    for known in (Mark(*row) for row in changes.remove):
        stored = marks.pop(known.span, known)
        if (stored.concept, stored.comment) != (known.concept, known.comment):
            raise UserError(gettext("That span has a new comment or link from another tab."))
    for mark in added:
        # Another tab's plain copy of a span must not wipe the comment or link that it has.
        if mark.span not in marks or mark.concept or mark.comment:
            marks[mark.span] = mark
    if not gold_set.allows_overlaps and any_overlap(marks):
        raise UserError(gettext("That overlaps another span, perhaps one made in another tab."))
    restored = {place[:2] for place in changes.restore}
    dismissed = {
        p for p in [*map(tuple, rating.dismissed), *changes.dismiss] if p[:2] not in restored
    }
    rating.rows, rating.dismissed = sorted(marks.values()), sorted(dismissed)
    rating.relation_rows = _relations_after(rating, changes)
    rating.revision += 1


def _relations_after(rating: Rating, changes: Changes) -> list[Relation]:
    """A span's relations go only if the edit says so, as its sender may not know of them."""
    gold_set, spans = rating.rater.gold_set, set(rating.spans)
    stored, removed, added = (
        set(normalised(from_rows(rows), gold_set.symmetric_names))
        for rows in (rating.relation_rows, changes.unrelate, changes.relate)
    )
    check_relation_labels(gold_set, added)
    if any(each.head == each.tail or not spans.issuperset(each.spans) for each in added):
        raise UserError(gettext("A relation must join two different spans that you have marked."))
    if not all(spans.issuperset(each.spans) for each in stored - removed):
        raise UserError(
            gettext("That span has a relation, perhaps one made in another tab. Remove it too.")
        )
    return in_order(stored - removed | added)


def finish(user: User, key: UUID, revision: int, *, no_entities: bool = False) -> Rating:
    """`revision` is the one on the rater's screen, so nobody finishes what they have not seen."""
    with _working_on(user, key) as rating:
        if rating.finished_at:
            return rating
        if blindness.has_seen(user.pk, rating.passage.gold_document.document):
            raise UserError(
                gettext("You have seen other people's marks on this text, so it cannot count.")
            )
        if revision != rating.revision:
            raise UserError(
                gettext("This passage was changed in another tab. Look at it again first.")
            )
        if no_entities == bool(rating.rows):
            raise UserError(
                gettext("Finish as 'no entities' when, and only when, nothing is marked.")
            )
        _set_finished(rating, True)
        return rating


def may_reopen(rating: Rating) -> bool:
    """Not after the rater has seen other marks, or once anyone has ruled on theirs."""
    exposed = blindness.has_seen(rating.rater.user_id, rating.passage.gold_document.document)
    ruled = rating.passage.disputes.exclude(ruling=None).exists()
    return not (exposed or ruled or rating.practice_id or rating.is_imported)


def reopen(user: User, key: UUID) -> Rating:
    with _working_on(user, key) as rating:
        if rating.finished_at:
            if not may_reopen(rating):
                raise UserError(
                    gettext("It has been compared or adjudicated, so it can no longer change.")
                )
            _set_finished(rating, False)
        return rating


def _set_finished(rating: Rating, finished: bool) -> None:
    rating.finished_at = timezone.now() if finished else None
    rating.save(update_fields=["finished_at"])
    if not rating.practice_id:
        rating.passage.finished += 1 if finished else -1
        rating.passage.save(update_fields=["finished"])
        disputes.refresh(rating.passage)
