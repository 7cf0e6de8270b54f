"""Disputes about terms, and ruling on them."""

from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from curation import adjudication, history, log, queue
from curation.answering import Details
from curation.kinds import encoded, statements_for
from curation.models import Judgement
from curation.views.api.cards import Card, card_of
from curation.views.api.history import LogLine, line_of, lines_of
from termloom.accounts.access import Request
from termloom.accounts.models import Role
from termloom.api import inputs
from termloom.api.operations import operation
from termloom.api.paging import Rows


class DisputeDetail(serializers.Serializer):
    sides = LogLine(many=True, help_text="The judgements on the question.")
    obstacles = LogLine(many=True, help_text="Standing judgements that they contradict.")
    card = Card(allow_null=True, help_text="Null for an edit.")
    may_rule = serializers.BooleanField()


class Verdict(inputs.Input):
    answer = serializers.CharField(
        help_text="For an edit, apply or dismiss. Otherwise an answer of the queue, or a side's."
    )
    type = inputs.optional_text(source="type_name", help_text="For yes to a new term.")
    code = inputs.optional_text(help_text="For a mapping.")
    relation = inputs.optional_text(help_text="For `other` to a triple.")
    correction = inputs.optional_text(help_text="For `correct` to a translation.")
    comment = inputs.optional_text(max_length=log.MAX_COMMENT_LENGTH)


@operation(LogLine, role=Role.CURATOR, paged=True)
def list_disputes(request: Request) -> Rows:
    """List the open disputes, each by its first judgement."""
    return Rows(
        Judgement.objects.filter(pk__in=adjudication.one_for_each_dispute()).only("pk"),
        present=lambda rows: lines_of(request.user, [row.pk for row in rows])[::-1],
    )


@operation(DisputeDetail, role=Role.CURATOR)
def get_dispute(request: Request, pk: int) -> dict[str, Any]:
    """An open dispute, by the id of a judgement in it."""
    user = request.user
    with log.deciding(user) as version:
        dispute = adjudication.describe(version, get_object_or_404(adjudication.disputed(), pk=pk))
        subject = dispute.judgement.subject
        item = next(iter(queue.find(version, [subject])), None)
        return {
            "sides": lines_of(user, dispute.sides),
            "obstacles": lines_of(user, dispute.obstacles),
            "card": card_of(user, version, subject, item) if subject else None,
            "may_rule": dispute.may_be_ruled_by(user),
        }


@operation(LogLine, role=Role.CURATOR, body=Verdict)
def rule(request: Request, pk: int, answer: str, comment: str, **details: Any) -> history.Line:
    """Settle a dispute, as an admin or a curator who took no part in it."""
    judgement = get_object_or_404(history.visible_to(user := request.user), pk=pk)
    answer = encoded(judgement.subject, answer, Details(**details))
    return line_of(user, adjudication.rule(user, judgement, answer, statements_for, comment).pk)
