"""An annotator's own work: taking a passage, marking it, finishing and reopening it."""

from typing import Any, get_args
from uuid import UUID

import django_filters
from rest_framework import serializers

from curation.gold import editing, handout, hints
from curation.log import MAX_COMMENT_LENGTH
from curation.models import Rating
from curation.views.api.gold import shapes
from curation.views.api.gold.sets import set_of
from curation.views.api.gold.shapes import MAX_OFFSET, GoldRelation, Span, SpanRelation
from kg.text import spans
from termloom.accounts.access import Request
from termloom.accounts.models import Role
from termloom.api import inputs
from termloom.api.filters import BooleanFilter
from termloom.api.operations import operation
from termloom.api.paging import Rows


class Mark(Span):
    origin = serializers.CharField()
    concept = serializers.CharField()
    comment = serializers.CharField()


class GivenMark(Span):
    origin = serializers.ChoiceField(get_args(editing.Origin), default="hand")
    concept = inputs.optional_text(max_length=100, help_text="A concept id to link it to.")
    comment = inputs.optional_text(max_length=MAX_COMMENT_LENGTH, trim_whitespace=False)


class RatingSummary(serializers.Serializer):
    id = serializers.UUIDField(source="key")
    document = serializers.IntegerField(source="passage.gold_document.document_id")
    start = serializers.IntegerField(source="passage.start")
    end = serializers.IntegerField(source="passage.end")
    is_practice = serializers.SerializerMethodField()
    revision = serializers.IntegerField()
    finished_at = serializers.DateTimeField(allow_null=True)

    def get_is_practice(self, rating: Any) -> bool:
        return bool(rating["practice_id"])


class Mistake(serializers.Serializer):
    yours = Span(allow_null=True)
    right = Span(allow_null=True)


class PracticeResult(serializers.Serializer):
    f1 = serializers.FloatField(allow_null=True)
    mistakes = Mistake(many=True)


class RatingDetail(RatingSummary):
    gold_set = serializers.IntegerField()
    text = serializers.CharField(help_text="The document from `start` to `end`.")
    marks = Mark(many=True)
    relations = GoldRelation(many=True)
    dismissed = Span(many=True)
    suggestions = Mark(many=True)
    labelled_elsewhere = serializers.DictField(child=serializers.CharField())
    place = serializers.IntegerField()
    may_reopen = serializers.BooleanField()
    practice_result = PracticeResult(allow_null=True)


class NextRating(serializers.Serializer):
    rating = RatingDetail(allow_null=True, help_text="Null if there is nothing more for you.")


class RatingFilter(django_filters.FilterSet):
    unfinished = BooleanFilter("finished_at", "isnull")


class MarkChanges(inputs.Input):
    key = inputs.repeat_key(default="")
    remove = GivenMark(many=True, default=list, help_text="As you last read them. These go first.")
    add = GivenMark(many=True, default=list)
    dismiss = Span(many=True, default=list, help_text="Suggestions that you turn down.")
    restore = Span(many=True, default=list, help_text="Dismissals that you take back.")
    unrelate = SpanRelation(many=True, default=list, help_text="Name a removed span's here too.")
    relate = SpanRelation(many=True, default=list, help_text="Between marks, also those in `add`.")
    place = inputs.number(0, MAX_OFFSET, required=False, help_text="Where you stopped reading.")
    seconds = inputs.number(0, default=0, help_text="Spent since the last edit.")


class Finishing(inputs.Input):
    revision = inputs.number(0, help_text="The one that you last read.")
    no_entities = serializers.BooleanField(default=False, help_text="Needed if nothing is marked.")


def _summary(rating: Rating) -> dict[str, Any]:
    return vars(rating) | {"passage": rating.passage}


def _detail(rating: Rating) -> dict[str, Any]:
    passage, practice = rating.passage, None
    if result := hints.practice_result(rating):
        score, wrong = result
        mistakes = [{"yours": yours, "right": right} for yours, right in wrong]
        practice = {"f1": score and score.f1, "mistakes": mistakes}
    return _summary(rating) | {
        "gold_set": rating.rater.gold_set_id,
        "text": passage.gold_document.document.text[passage.start : passage.end],
        "marks": rating.marks,
        "relations": shapes.shown(rating.relations),
        "dismissed": [spans.Span(*row) for row in rating.dismissed],
        "suggestions": hints.suggestions(rating),
        "labelled_elsewhere": hints.labelled_elsewhere(rating),
        "may_reopen": bool(rating.finished_at) and editing.may_reopen(rating),
        "practice_result": practice,
    }


@operation(NextRating, role=Role.ANNOTATOR)
def next_passage(request: Request, pk: int) -> dict[str, Any]:
    """Take your next passage of a set that you annotate.

    It is the same one until you finish it.
    """
    rating = handout.next_rating(request.user, set_of(pk))
    return {"rating": rating and _detail(rating)}


@operation(RatingSummary, paged=True, filters=RatingFilter)
def list_ratings(request: Request, pk: int) -> Rows:
    """List your own work in a set, newest first."""
    own = Rating.objects.filter(rater__gold_set=set_of(pk), rater__user=request.user)
    rows = own.select_related("passage__gold_document").defer("rows", "relation_rows")
    return Rows(rows, ["-pk"], lambda page: list(map(_summary, page)))


@operation(RatingDetail)
def get_rating(request: Request, rating: UUID) -> dict[str, Any]:
    """Your work on one passage. Nobody else can open it."""
    return _detail(editing.own_rating(request.user, rating))


@operation(RatingDetail, role=Role.ANNOTATOR, body=MarkChanges)
def edit_rating(request: Request, rating: UUID, key: str, **given: Any) -> dict[str, Any]:
    """Add and remove marks and relations: all of the changes, or none."""
    token = inputs.token_for(request.user, key, given)
    for name, row in {
        "remove": spans.Mark,
        "add": spans.Mark,
        "dismiss": spans.Span,
        "restore": spans.Span,
    }.items():
        given[name] = [row(**each) for each in given[name]]
    for name in ("unrelate", "relate"):
        given[name] = [shapes.given(each)[:3] for each in given[name]]
    return _detail(editing.edit(request.user, rating, editing.Changes(token=token, **given)))


@operation(RatingDetail, role=Role.ANNOTATOR, body=Finishing)
def finish_rating(request: Request, rating: UUID, **given: Any) -> dict[str, Any]:
    """Finish a passage."""
    return _detail(editing.finish(request.user, rating, **given))


@operation(RatingDetail, role=Role.ANNOTATOR)
def reopen_rating(request: Request, rating: UUID) -> dict[str, Any]:
    """Reopen a passage, unless you have compared it or someone has ruled on it."""
    return _detail(editing.reopen(request.user, rating))
