"""Adjudicating a gold set's disputed spans and relations."""

from functools import partial
from typing import Any

import django_filters
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from curation.gold import blindness, rulings
from curation.models import Dispute
from curation.views.api.gold import shapes
from curation.views.api.gold.annotating import Mark
from curation.views.api.gold.sets import set_of
from curation.views.api.gold.shapes import GoldRelation, Span
from kg.errors import UserError
from kg.text import spans
from termloom.accounts.access import Request
from termloom.accounts.models import Role, User
from termloom.api import inputs
from termloom.api.filters import BooleanFilter, IntegerFilter
from termloom.api.operations import operation
from termloom.api.paging import Rows


class RatersVersion(serializers.Serializer):
    raters = inputs.texts()
    marks = Mark(many=True)
    relations = GoldRelation(many=True)


class SpanRuling(serializers.Serializer):
    author = serializers.CharField()
    marks = Mark(many=True)
    relations = GoldRelation(many=True)
    created_at = serializers.DateTimeField()


class SpanDispute(serializers.Serializer):
    id = serializers.IntegerField()
    document = serializers.IntegerField()
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    text = serializers.CharField(help_text="The document from `start` to `end`.")
    kind = serializers.ChoiceField(Dispute.Kind.values)
    versions = RatersVersion(many=True)
    ruling = SpanRuling(allow_null=True)


class SpanDisputeDetail(SpanDispute):
    settled = Span(many=True, help_text="The passage's other spans that are settled.")
    identical = serializers.IntegerField(
        help_text="Open disputes with the same words and versions."
    )


class SpanDisputeFilter(django_filters.FilterSet):
    open = BooleanFilter("ruling", "isnull")
    kind = django_filters.ChoiceFilter(choices=Dispute.Kind.choices)
    document = IntegerFilter("passage__gold_document__document")


class Choice(inputs.Input):
    version = inputs.number(0, required=False, help_text="A place in the dispute's `versions`.")
    spans = Span(many=True, required=False, help_text="Or your own; none drops the disputed ones.")
    relations = GoldRelation(
        many=True, required=False, help_text="Likewise, for the kind `relation`."
    )
    identical = serializers.BooleanField(default=False, help_text="Also settle identical disputes.")
    key = inputs.repeat_key(default="")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(attrs.keys() & {"version", "spans", "relations"}) != 1:
            raise serializers.ValidationError("Give either version, spans or relations.")
        return attrs


class Settled(serializers.Serializer):
    settled = serializers.IntegerField(help_text="How many disputes the ruling settled.")


def _versions(dispute: Dispute) -> list[tuple[list[str], Any]]:
    read = rulings.relation_versions_of if dispute.is_about_relations else rulings.versions_of
    return list(read(dispute))


def _summary(dispute: Dispute) -> dict[str, Any]:
    document, ruling = dispute.passage.gold_document.document, dispute.ruling
    return vars(dispute) | {
        "document": document.pk,
        "text": document.text[dispute.start : dispute.end],
        "versions": [
            {"raters": who, "marks": [], "relations": shapes.shown(own)}
            if dispute.is_about_relations
            else {"raters": who, "marks": own, "relations": []}
            for who, own in _versions(dispute)
        ],
        "ruling": ruling
        and {
            "author": ruling.author.username,
            "marks": ruling.marks,
            "relations": shapes.shown(ruling.relations),
            "created_at": ruling.created_at,
        },
    }


def _revealed(user: User, page: list[Dispute]) -> list[dict[str, Any]]:
    allowed = blindness.reveal(user, (each.passage.gold_document.document for each in page))
    return [row for row in map(_summary, page) if row["document"] in allowed]


def _dispute(user: User, pk: int, dispute: int) -> Dispute:
    return get_object_or_404(rulings.disputes_for(user, set_of(pk)), pk=dispute)


def _detail(user: User, dispute: Dispute) -> dict[str, Any]:
    blindness.insist_on(user, dispute.passage.gold_document.document)
    identical = rulings.identical_to(user, dispute).count()
    return _summary(dispute) | {"settled": rulings.around(dispute)[0], "identical": identical}


@operation(SpanDispute, role=Role.CURATOR, paged=True, filters=SpanDisputeFilter)
def list_span_disputes(request: Request, pk: int) -> Rows:
    """List a set's disputes in the order of the text.

    Those in documents that you have yet to rate are left out. In the others, you can no longer
    reopen your own passages.
    """
    found = rulings.disputes_for(request.user, set_of(pk)).select_related("ruling__author")
    return Rows(found, ["passage_id", "start", "pk"], partial(_revealed, request.user))


@operation(SpanDisputeDetail, role=Role.CURATOR)
def get_span_dispute(request: Request, pk: int, dispute: int) -> dict[str, Any]:
    """A dispute with the spans around it."""
    return _detail(request.user, _dispute(request.user, pk, dispute))


@operation(Settled, role=Role.CURATOR, body=Choice)
def rule_on_spans(
    request: Request, pk: int, dispute: int, key: str, **given: Any
) -> dict[str, int]:
    """Settle a dispute with a rater's version, or with spans or relations of your own."""
    user, found = request.user, _dispute(request.user, pk, dispute)
    if "spans" in given:
        own: Any = [spans.Mark(**span, origin="hand") for span in given["spans"]]
    elif "relations" in given:
        own = [shapes.given(row) for row in given["relations"]]
    elif chosen := _versions(found)[given["version"] :]:
        own = chosen[0][1]
    else:
        raise UserError("The dispute has no such version. They are counted from 0.")
    token = inputs.token_for(user, key, dispute, given)
    if "relations" in given or ("version" in given and found.is_about_relations):
        return {"settled": rulings.rule_on_relations(user, found, own, token)}
    return {"settled": rulings.rule(user, found, own, token, identical=given["identical"])}


@operation(SpanDisputeDetail, role=Role.CURATOR)
def undo_span_ruling(request: Request, pk: int, dispute: int) -> dict[str, Any]:
    """Undo your ruling on a dispute, and on those it settled too; an admin may undo anyone's."""
    user, found = request.user, _dispute(request.user, pk, dispute)
    if found.ruling:
        rulings.undo(user, set_of(pk), found.ruling.token)
    return _detail(user, _dispute(user, pk, dispute))
