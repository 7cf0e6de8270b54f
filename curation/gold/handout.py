"""Which passage an annotator gets next: their unfinished one, then practice, then the set's."""

import random
from typing import Any

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext

from curation.gold import blindness, sets
from curation.models import Exposure, GoldSet, Passage, Rater, Rating
from kg import database, instances
from kg.graph import store
from termloom.accounts.models import User

_UNSEEN = """NOT EXISTS (SELECT 1 FROM curation_exposure WHERE user_id = :user AND text_hash = (
    SELECT d.text_hash FROM curation_golddocument g JOIN kg_document d ON d.id = g.document_id
    WHERE g.id = p.gold_document_id))"""
# Passages that still need a rater, counting those who are at work on them. The bounds and the
# subqueries keep the search on the index of open passages, where it stops at the first that fits.
_AVAILABLE = f"""FROM curation_passage p WHERE p.finished < p.needed
    AND p.gold_document_id >= (SELECT MIN(id) FROM curation_golddocument WHERE gold_set_id = :set)
    AND p.gold_document_id <= (SELECT MAX(id) FROM curation_golddocument WHERE gold_set_id = :set)
    AND (SELECT gold_set_id FROM curation_golddocument WHERE id = p.gold_document_id) = :set
    AND NOT EXISTS (SELECT 1 FROM curation_rating WHERE passage_id = p.id AND rater_id = :rater)
    AND p.needed > p.finished + (SELECT COUNT(*) FROM curation_rating t WHERE t.passage_id = p.id
        AND t.finished_at IS NULL AND t.practice_id IS NULL AND t.rater_id + 0 IN :working)
    AND {_UNSEEN}"""


def unfinished(rater: Rater) -> list[int]:
    """Their ratings, without any whose other marks they saw while they were out of the set."""
    rows = database.select(
        f"""SELECT t.id FROM curation_rating t JOIN curation_passage p ON p.id = t.passage_id
        WHERE t.rater_id = :rater AND t.finished_at IS NULL AND {_UNSEEN} ORDER BY t.id""",
        rater=rater.pk,
        user=rater.user_id,
    )
    return [pk for (pk,) in rows]


def _available(rater: Rater, what: str, ending: str = "") -> list[Any]:
    return database.select(
        f"SELECT {what} {_AVAILABLE} {ending}",
        set=rater.gold_set_id,
        rater=rater.pk,
        user=rater.user_id,
        working=list(sets.working_raters(rater.gold_set).values()),
    )


def count_available(rater: Rater) -> int:
    return _available(rater, "COUNT(*)")[0][0]


def first_available(rater: Rater) -> int | None:
    doubt = "p.finished DESC, p.uncertainty DESC," if rater.gold_set.uncertain_first else ""
    found = _available(rater, "p.id", f"ORDER BY {doubt} p.gold_document_id, p.id LIMIT 1")
    return found[0][0] if found else None


def _practice_passage(rater: Rater) -> Passage | None:
    """Every newcomer gets the same ones, as far as they have not seen them."""
    gold_set, version = rater.gold_set, rater.gold_set.practice
    if not version:
        return None
    practised = rater.ratings.exclude(practice=None).count()
    if practised >= gold_set.practice_size or rater.ratings.count() > practised:
        return None
    frozen = version.documents.exclude(rows=[]).values("gold_document")
    passages = Passage.objects.filter(gold_document__in=frozen)
    # Practice shows the answers, so it must not use a text that they are still to rate for real.
    seen = Exposure.objects.filter(user=rater.user).values("text_hash")
    usable = (
        passages.exclude(gold_document__document__text_hash__in=seen)
        .exclude(pk__in=rater.ratings.values("passage"))
        .exclude(gold_document__document__in=blindness.hidden_from(rater.user))
    )
    order = sorted(passages.values_list("pk", flat=True))
    random.Random(0).shuffle(order)
    allowed = set(usable.values_list("pk", flat=True))
    return next((Passage.objects.get(pk=pk) for pk in order if pk in allowed), None)


def next_rating(user: User, gold_set: GoldSet) -> Rating | None:
    with store.graph_lock():
        if (pk := sets.working_raters(gold_set).get(user.pk)) is None:
            raise PermissionDenied(gettext("You are not an annotator of this gold set."))
        [rater] = instances.first({"r": Rater}, "FROM curation_rater r WHERE r.id = :id", id=pk)
        rater.gold_set = gold_set
        if begun := unfinished(rater):
            return rater.ratings.get(pk=begun[0])
        if passage := _practice_passage(rater):
            return Rating.objects.create(rater=rater, passage=passage, practice=gold_set.practice)
        if first := first_available(rater):
            return Rating.objects.create(rater=rater, passage_id=first)
    return None
