"""Setting a gold set up: its settings, labels, annotators and documents."""

import math
import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.utils.translation import gettext, pgettext

from curation.gold import disputes, labels
from curation.models import (
    Dispute,
    Edit,
    FrozenDocument,
    GoldDocument,
    GoldSet,
    Passage,
    Prediction,
    Rater,
    Rating,
    Ruling,
)
from kg import database
from kg.errors import UserError
from kg.graph import store
from kg.models import Document, Source
from kg.text.sentences import split_sentences
from kg.text.spans import Span, any_overlap
from termloom.accounts.access import require
from termloom.accounts.models import Role, User

MAX_SAMPLE = 20_000


class NewDocument(NamedTuple):
    document: int
    passages: Sequence[Span]
    source: str = ""
    date: str | None = None
    is_tokenised: bool = False
    is_finished_gold: bool = False


def from_preset(preset: str) -> GoldSet:
    """Not yet saved."""
    guidelines = labels.PRESETS[preset].guidelines
    return GoldSet(
        labels=labels.preset_labels(preset), guidelines=guidelines, raters_per_document=2
    )


def named(name: str) -> GoldSet:
    if found := GoldSet.objects.filter(name=name).first():
        return found
    known = ", ".join(GoldSet.objects.values_list("name", flat=True)) or pgettext(
        "an empty list", "none"
    )
    raise UserError(
        gettext("There is no gold set '%(name)s'. The gold sets are: %(known)s.")
        % {"name": name, "known": known}
    )


@contextmanager
def leading(user: User) -> Iterator[None]:
    """The transaction in which a curator changes a set."""
    require(user, Role.CURATOR)
    with store.graph_lock():
        yield


def passages_of(gold_set: GoldSet) -> QuerySet[Passage]:
    return Passage.objects.filter(gold_document__gold_set=gold_set)


def ratings_of(gold_set: GoldSet) -> QuerySet[Rating]:
    """Without those for practice."""
    return Rating.objects.filter(rater__gold_set=gold_set, practice=None)


def save(user: User, gold_set: GoldSet, annotators: Collection[User]) -> GoldSet:
    """Create a set, or store changes to one. No change may strand a mark that was made."""
    with leading(user):
        if before := GoldSet.objects.filter(pk=gold_set.pk).first():
            _check_marks(before, gold_set)
            _check_relations(before, gold_set)
        if GoldSet.objects.filter(name=gold_set.name).exclude(pk=gold_set.pk).exists():
            raise UserError(gettext("A gold set of this name has just been made."))
        gold_set.save()
        gold_set.raters.exclude(user__in=annotators).update(takes_work=False)
        for person in annotators:
            membership = {"user": person, "takes_work": True}
            gold_set.raters.update_or_create(name=person.username, defaults=membership)
        _apply_overlap(gold_set)
        if before and (before.symmetric_names ^ gold_set.symmetric_names) & {
            *before.relation_names
        }:
            for passage in passages_of(gold_set).select_related("gold_document__gold_set"):
                disputes.refresh_relations(passage)
    return gold_set


def holds_peoples_work(gold_set: GoldSet) -> bool:
    passages = passages_of(gold_set)
    ratings = Rating.objects.filter(Q(rater__gold_set=gold_set) | Q(passage__in=passages))
    begun = ratings.filter(is_imported=False).exclude(revision=0, finished_at=None)
    return begun.exists() or Ruling.objects.filter(passage__in=passages).exists()


def delete(user: User, gold_set: GoldSet) -> None:
    """For a set made or imported by mistake. Its documents stay in their corpora."""
    require(user, Role.ADMIN)
    with leading(user):
        if holds_peoples_work(gold_set):
            raise UserError(
                gettext("People have annotated or adjudicated in this set, so it stays.")
            )
        passages, documents = passages_of(gold_set), gold_set.documents.all()
        ratings = Rating.objects.filter(Q(rater__gold_set=gold_set) | Q(passage__in=passages))
        GoldSet.objects.filter(practice__gold_set=gold_set).update(practice=None)
        for rows in (
            Edit.objects.filter(rating__in=ratings),
            ratings,
            Dispute.objects.filter(passage__in=passages),
            Prediction.objects.filter(gold_document__in=documents),
            FrozenDocument.objects.filter(gold_document__in=documents),
            *(passages, documents, gold_set.versions.all(), gold_set.raters.all()),
        ):
            rows.delete()
        gold_set.delete()


def _work_in(gold_set: GoldSet) -> list[Rating | Ruling]:
    rulings = Ruling.objects.filter(passage__in=passages_of(gold_set))
    return [*Rating.objects.filter(rater__gold_set=gold_set), *rulings]


def _check_marks(before: GoldSet, after: GoldSet) -> None:
    removed = set(before.label_names) - set(after.label_names)
    if not removed and after.allows_overlaps >= before.allows_overlaps:
        return
    for work in _work_in(before):
        if used := removed & {span.label for span in work.spans}:
            raise _in_use(min(used))
        if not after.allows_overlaps and any_overlap(work.spans):
            raise UserError(gettext("Some spans overlap already, so overlaps must stay allowed."))


def _check_relations(before: GoldSet, after: GoldSet) -> None:
    if removed := set(before.relation_names) - set(after.relation_names):
        for work in _work_in(before):
            if used := removed & {relation.label for relation in work.relations}:
                raise _in_use(min(used))


def _in_use(label: str) -> UserError:
    message = gettext("The label '%(label)s' is in use, so it must keep its name.")
    return UserError(message % {"label": label})


def _needed(gold_set: GoldSet, position: int, is_finished_gold: bool) -> int:
    """Shared documents are spread evenly, so that any first part of the set has its share."""
    before = math.ceil(position * gold_set.shared_percent / 100)
    after = math.ceil((position + 1) * gold_set.shared_percent / 100)
    return gold_set.raters_per_document if after > before and not is_finished_gold else 1


def _apply_overlap(gold_set: GoldSet) -> None:
    changed: dict[int, list[int]] = defaultdict(list)
    for pk, before, position, is_gold in passages_of(gold_set).values_list(
        "pk", "needed", "gold_document__position", "gold_document__is_finished_gold"
    ):
        if (needed := _needed(gold_set, position, is_gold)) != before:
            changed[needed].append(pk)
    for needed, ids in changed.items():
        for chunk in database.chunks(ids):
            Passage.objects.filter(pk__in=chunk).update(needed=needed)
            for passage in Passage.objects.filter(pk__in=chunk, finished__gt=0):
                disputes.refresh(passage)


def cut_passages(document: Document, length: int) -> list[Span]:
    """Stretches of about equal length, none much over `length`, that end where sentences end."""
    size = len(document.text)
    count = math.ceil(size / length) if length else 1
    cuts = [0]
    if count > 1:
        for sentence in split_sentences(document.text, document.language, document.title_length):
            if sentence.start >= cuts[-1] + size / count:
                cuts.append(sentence.start)
    return [Span(start, end) for start, end in zip(cuts, [*cuts[1:], size], strict=True)]


def listed_documents(gold_set: GoldSet) -> dict[int, int]:
    """The id of each Document of the set, with the id of its GoldDocument."""
    return dict(gold_set.documents.values_list("document", "pk"))


def add_documents(gold_set: GoldSet, new: Sequence[NewDocument]) -> None:
    """Call it under the graph lock."""
    if not new:
        return
    placed = list(enumerate(new, gold_set.documents.count()))
    database.insert(
        GoldDocument,
        "gold_set_id position document_id source date is_tokenised is_finished_gold",
        ((gold_set.pk, position, each.document, *each[2:]) for position, each in placed),
    )
    ids = listed_documents(gold_set)
    database.insert(
        Passage,
        "gold_document_id start end needed finished uncertainty",
        (
            (ids[each.document], start, end, _needed(gold_set, place, each.is_finished_gold), 0, 0)
            for place, each in placed
            for start, end, _ in each.passages
        ),
    )


def sample(
    user: User, gold_set: GoldSet, corpus: Source, count: int, seed: int, unseen_only: bool = False
) -> int:
    """Add documents that the set lacks. The same corpus and seed give the same ones anywhere."""
    listed = Document.objects.listed(corpus=corpus)
    if unseen_only:
        listed = listed.exclude(side=Document.Side.TRAIN)
    by_text = dict(listed.order_by("-pk").values_list("text_hash", "pk"))
    shuffled = random.Random(seed).sample(sorted(by_text), len(by_text))
    with leading(user):
        taken = set(gold_set.documents.values_list("document__text_hash", flat=True))
        chosen = [by_text[text] for text in shuffled if text not in taken][: min(count, MAX_SAMPLE)]
        if not chosen:
            raise UserError(
                gettext("%(corpus)s has no such document that the set lacks.") % {"corpus": corpus}
            )
        documents, source = Document.objects.in_bulk(chosen), f"{corpus}, seed {seed}"
        length = gold_set.passage_length
        add_documents(
            gold_set,
            [NewDocument(pk, cut_passages(documents[pk], length), source) for pk in chosen],
        )
    return len(chosen)


def possible_annotators() -> QuerySet[User]:
    return User.objects.filter(is_active=True).exclude(role=Role.VIEWER).order_by("username")


def working_raters(gold_set: GoldSet) -> dict[int, int]:
    """By user, those who are handed work. Anyone else's unfinished passages go to them."""
    rows = database.select(
        """SELECT r.user_id, r.id FROM curation_rater r JOIN accounts_user u ON u.id = r.user_id
        WHERE r.gold_set_id = :set AND r.takes_work AND u.is_active AND u.role <> :viewer""",
        set=gold_set.pk,
        viewer=Role.VIEWER.value,
    )
    return dict(rows)


def annotators_of(gold_set: GoldSet) -> QuerySet[Rater]:
    return gold_set.raters.filter(pk__in=working_raters(gold_set).values())
