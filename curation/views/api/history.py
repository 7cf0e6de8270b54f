"""The log of judgements, undoing one, and the figures on quality."""

from collections.abc import Collection
from typing import Any

import django_filters
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from curation import history, log
from curation.models import Decision, Judgement, Status
from curation.regrouping import load_component
from curation.synonyms.quality import audited_precision, curator_agreement
from curation.verdicts import Verdict
from curation.views.api.browsing import concept_number
from kg.graph import store
from kg.views.api.shapes import TermName
from termloom.accounts.access import Request
from termloom.accounts.models import Role, User
from termloom.api.errors import Problem
from termloom.api.filters import IntegerFilter
from termloom.api.operations import operation
from termloom.api.paging import Rows


class Statement(serializers.Serializer):
    left = TermName()
    verdict = serializers.ChoiceField([verdict.value for verdict in Verdict])
    right = TermName(allow_null=True)
    detail = serializers.SerializerMethodField()
    status = serializers.ChoiceField(Status.choices)

    def get_detail(self, decision: Decision) -> str:
        return history.detail_of(decision)


class LogLine(serializers.Serializer):
    id = serializers.IntegerField(source="judgement.pk")
    author = serializers.CharField(source="judgement.author.username")
    action = serializers.ChoiceField(Judgement.Action.values, source="judgement.action")
    subject = serializers.CharField(source="judgement.subject")
    answer = serializers.CharField(source="judgement.answer")
    comment = serializers.CharField(source="judgement.comment")
    created_at = serializers.DateTimeField(source="judgement.created_at")
    status = serializers.ChoiceField(Status.choices, allow_null=True)
    decisions = Statement(many=True, source="judgement.decisions")
    can_undo = serializers.BooleanField()


class Judgements(serializers.Serializer):
    judgements = LogLine(many=True)


class Outcome(serializers.Serializer):
    ok = serializers.BooleanField()
    judgement = LogLine(allow_null=True)
    problem = Problem(allow_null=True)


class Outcomes(serializers.Serializer):
    refused = serializers.IntegerField()
    results = Outcome(many=True, help_text="One for each item, in order.")


class JudgementFilter(django_filters.FilterSet):
    author = django_filters.CharFilter("author__username")
    action = django_filters.ChoiceFilter(choices=Judgement.Action.choices)
    subject = django_filters.CharFilter()
    status = django_filters.ChoiceFilter(choices=Status.choices, method="with_decision")
    verdict = django_filters.ChoiceFilter(
        choices=[(v.value, v.value) for v in Verdict], method="with_decision"
    )
    after = IntegerFilter("pk", "gt", help_text="Newer than the judgement with this id.")
    term = IntegerFilter(method="about_term")
    concept = django_filters.CharFilter(method="about_concept")
    other_concept = django_filters.CharFilter(
        method="about_concept", help_text="With `concept`: those that relate the two."
    )

    def with_decision(self, found: QuerySet[Any], name: str, value: str) -> QuerySet[Any]:
        return found.filter(pk__in=Decision.objects.filter(**{name: value}).values("judgement"))

    def about_term(self, found: QuerySet[Any], name: str, value: int) -> QuerySet[Any]:
        return found & history.about(self.request.user, [value])

    def about_concept(self, found: QuerySet[Any], name: str, value: str) -> QuerySet[Any]:
        version = store.live_version_id() or 0
        terms = set(store.load_members(version, concepts=[concept_number(value)]))
        rejected = {t for t, m in load_component(version, terms).members.items() if not m.concept}
        return found & history.about(self.request.user, terms | rejected)


class Precision(serializers.Serializer):
    checked = serializers.IntegerField()
    correct = serializers.IntegerField()
    share = serializers.FloatField()
    low = serializers.FloatField()
    high = serializers.FloatField()


class CuratorPair(serializers.Serializer):
    first = serializers.CharField()
    second = serializers.CharField()
    pairs = serializers.IntegerField()
    agreed = serializers.FloatField()
    kappa = serializers.FloatField(allow_null=True)
    f1 = serializers.FloatField(allow_null=True)


class Quality(serializers.Serializer):
    precision = Precision(allow_null=True, help_text="Of the sampled automatic merges.")
    curators = CuratorPair(many=True)
    alpha = serializers.FloatField(allow_null=True)


def lines_of(user: User, ids: Collection[int]) -> list[history.Line]:
    """Newest first. The caller knows that the user may see these."""
    return history.lines(Judgement.objects.filter(pk__in=ids), user, len(ids))


def line_of(user: User, pk: int) -> history.Line:
    return lines_of(user, [pk])[0]


def page_of_lines(user: User, judgements: QuerySet[Judgement]) -> Rows:
    return Rows(judgements.only("pk"), ["-pk"], lambda page: lines_of(user, [j.pk for j in page]))


def with_lines(user: User, outcomes: dict[str, Any]) -> dict[str, Any]:
    """A bulk call's results, with their judgements as they stand after all of it."""
    ids = {result["judgement"] for result in outcomes["results"] if result["ok"]}
    lines = {line.judgement.pk: line for line in lines_of(user, ids)}
    results = [r | {"judgement": lines.get(r.get("judgement"))} for r in outcomes["results"]]
    return outcomes | {"results": results}


@operation(LogLine, paged=True, filters=JudgementFilter)
def list_judgements(request: Request) -> Rows:
    """List the judgements, newest first.

    Someone else's answer is left out until its question has had all its raters.
    """
    return page_of_lines(request.user, history.visible_to(request.user))


@operation(LogLine)
def get_judgement(request: Request, pk: int) -> history.Line:
    """A judgement and where it stands."""
    return line_of(request.user, get_object_or_404(history.visible_to(request.user), pk=pk).pk)


@operation(Judgements, role=Role.CURATOR)
def undo_judgement(request: Request, pk: int) -> dict[str, Any]:
    """Undo a judgement of yours, with any that were sent as one group; an admin may undo anyone's.

    Doing it twice is the same as once.
    """
    visible = history.visible_to(request.user)
    undone = log.undo(request.user, get_object_or_404(visible, pk=pk).pk)
    shown = visible.filter(pk__in=[pk, *(each.pk for each in undone)])
    return {"judgements": history.lines(shown, request.user, len(undone) + 1)}


@operation(Quality)
def get_quality(request: Request) -> dict[str, Any]:
    """How right the automatic merges are, and how well the curators agree."""
    pairs, alpha = curator_agreement()
    precision = audited_precision(store.live_version_id())
    return {"precision": precision, "curators": pairs, "alpha": alpha}
