"""Which passage an annotator gets next: their unfinished one, then practice, then the set's."""

import random
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Count, F, Q, QuerySet
from django.utils.translation import gettext

from curation.gold import blindness, sets
from curation.models import Exposure, GoldSet, Passage, Rater, Rating
from kg.graph import store
from termloom.accounts.models import User


def _seen(rater: Rater) -> QuerySet[Exposure, Any]:
    return Exposure.objects.filter(user=rater.user).values("text_hash")


def _unseen(passages: QuerySet[Passage], rater: Rater) -> QuerySet[Passage]:
    unseen = passages.exclude(gold_document__document__text_hash__in=_seen(rater))
    return unseen.exclude(pk__in=rater.ratings.values("passage"))


def unfinished(rater: Rater) -> QuerySet[Rating]:
    """Without any whose other marks they saw while they were out of the set."""
    begun = rater.ratings.filter(finished_at=None).order_by("pk")
    return begun.exclude(passage__gold_document__document__text_hash__in=_seen(rater))


def available_to(rater: Rater) -> QuerySet[Passage]:
    """Passages that still need a rater, counting the ones who are at work on them."""
    gold_set = rater.gold_set
    at_work = Q(
        ratings__finished_at=None,
        ratings__practice=None,
        ratings__rater__in=sets.annotators_of(gold_set),
    )
    passages = _unseen(sets.passages_of(gold_set).filter(finished__lt=F("needed")), rater)
    free = passages.alias(busy=Count("ratings", filter=at_work))
    order = ["-finished", "-uncertainty"] if gold_set.uncertain_first else []
    return free.filter(needed__gt=F("finished") + F("busy")).order_by(*order, "pk")


def _practice_passage(rater: Rater) -> Passage | None:
    """Every newcomer gets the same ones, as far as they have not seen them."""
    gold_set, version = rater.gold_set, rater.gold_set.practice
    practised = rater.ratings.exclude(practice=None).count()
    if not version or practised >= gold_set.practice_size or rater.ratings.count() > practised:
        return None
    frozen = version.documents.exclude(rows=[]).values("gold_document")
    passages = Passage.objects.filter(gold_document__in=frozen)
    # Practice shows the answers, so it must not use a text that they are still to rate for real.
    usable = _unseen(passages, rater).exclude(
        gold_document__document__in=blindness.hidden_from(rater.user)
    )
    order = sorted(passages.values_list("pk", flat=True))
    random.Random(0).shuffle(order)
    allowed = set(usable.values_list("pk", flat=True))
    return next((Passage.objects.get(pk=pk) for pk in order if pk in allowed), None)


def next_rating(user: User, gold_set: GoldSet) -> Rating | None:
    with store.graph_lock():
        if (rater := sets.annotators_of(gold_set).filter(user=user).first()) is None:
            raise PermissionDenied(gettext("You are not an annotator of this gold set."))
        if begun := unfinished(rater).first():
            return begun
        if passage := _practice_passage(rater):
            return rater.ratings.create(passage=passage, practice=gold_set.practice)
        if passage := available_to(rater).first():
            return rater.ratings.create(passage=passage)
    return None
