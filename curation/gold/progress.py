"""How far a set and each of its annotators are, and how newcomers did in practice."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Count, F, Q, Sum

from curation.gold import handout, rulings, sets
from curation.models import Dispute, GoldSet, Rater, Rating
from kg.text.spans import Counts, Span, count_spans
from termloom.accounts.models import User


def of_set(gold_set: GoldSet) -> dict[str, int]:
    passages = sets.passages_of(gold_set)
    return passages.aggregate(
        documents=Count("gold_document", distinct=True),
        passages=Count("pk"),
        complete=Count("pk", filter=Q(finished__gte=F("needed"))),
    ) | {"disputes": Dispute.objects.filter(passage__in=passages, ruling=None).count()}


def practice_answers(rating: Rating) -> list[Span]:
    assert rating.practice is not None
    frozen = rating.practice.documents.get(gold_document=rating.passage.gold_document_id)
    labels = rating.rater.gold_set.label_names
    return [span for span in frozen.spans if rating.passage.holds(span) and span.label in labels]


def practice_score(ratings: Iterable[Rating]) -> Counts | None:
    done = [rating for rating in ratings if rating.practice_id and rating.finished_at]
    answers = {rating.pk: practice_answers(rating) for rating in done}
    return count_spans({rating.pk: rating.spans for rating in done}, answers) if done else None


def of_raters(gold_set: GoldSet) -> list[tuple[Any, Counts | None]]:
    """Each rater with their counts and time, and their score in practice."""
    real, done = Q(ratings__practice=None), Q(ratings__finished_at__isnull=False)
    raters = Rater.objects.filter(gold_set=gold_set).annotate(
        finished=Count("ratings", filter=real & done),
        empty=Count("ratings", filter=real & done & Q(ratings__rows=[])),
        unfinished=Count("ratings", filter=real & ~done),
        seconds=Sum("ratings__seconds"),
    )
    return [
        (rater, practice_score(rater.ratings.exclude(practice=None)))
        for rater in raters.order_by("name")
        if rater.takes_work or rater.finished or rater.unfinished
    ]


def work_left(user: User, gold_set: GoldSet) -> int | None:
    """Passages that the user has open or could be handed; None unless they are an annotator."""
    if (rater := sets.annotators_of(gold_set).filter(user=user).first()) is None:
        return None
    return len(handout.unfinished(rater)) + handout.count_available(rater)


def needing(user: User) -> list[tuple[GoldSet, int, int]]:
    """The sets that have work for the user: how many passages, and how many disputes."""
    found = [
        (
            gold_set,
            work_left(user, gold_set) or 0,
            user.is_curator and rulings.disputes_for(user, gold_set).filter(ruling=None).count(),
        )
        for gold_set in GoldSet.objects.all()
    ]
    return [row for row in found if any(row[1:])]
