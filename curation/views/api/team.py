"""Leading a team, and repair."""

from datetime import UTC, datetime
from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from curation.kinds import KINDS
from curation.leading import activity, dashboard, stream
from curation.models import Assignment, Reversion
from curation.repair import reverting, withdrawing
from curation.scope import Scope
from curation.views.api.history import Precision
from kg.graph import store
from kg.models import Job, Source
from kg.views.api.jobs import started, starts_job
from termloom.accounts.access import Request
from termloom.accounts.models import Role, User
from termloom.api import inputs
from termloom.api.operations import operation
from termloom.api.paging import Rows, Window

EVENTS = 500


def _counts(**options: Any) -> serializers.DictField:
    return serializers.DictField(child=serializers.IntegerField(), **options)


class Aim(serializers.Serializer):
    subset = inputs.number(required=False)
    target = inputs.number(1, 100, default=80, help_text="The coverage to reach, in percent.")


class Pace(serializers.Serializer):
    curator = serializers.CharField()
    decisions = serializers.IntegerField()
    hours = serializers.FloatField()
    per_hour = serializers.FloatField(allow_null=True)


class Dashboard(serializers.Serializer):
    concepts = _counts(help_text="By status.")
    mentions = serializers.IntegerField()
    coverage = serializers.FloatField(allow_null=True)
    approvals_needed = serializers.IntegerField(allow_null=True)
    hours_needed = serializers.FloatField(allow_null=True)
    precision = Precision(allow_null=True)
    team = Pace()
    paces = Pace(many=True)


class Activity(serializers.Serializer):
    at = serializers.DateTimeField()
    who = serializers.CharField()
    what = serializers.CharField()


class Assigned(serializers.ModelSerializer):
    type = serializers.CharField(source="type.name", allow_null=True)

    class Meta:
        model = Assignment
        fields = ["id", "priority", "curator", "queue", "subset", "type"]


class NewAssignment(inputs.Input):
    priority = inputs.number(1, stream.LAST_PRIORITY, default=1)
    curator = inputs.number(required=False, help_text="A person's id; without it, everyone.")
    queue = serializers.ChoiceField(list(KINDS), required=False, source="name")
    subset = inputs.number(required=False)
    type = inputs.optional_text(source="type_name")


class Guidelines(inputs.Input):
    text = serializers.CharField(allow_blank=True)


class Period(inputs.Input):
    person = inputs.number()
    since = serializers.DateTimeField(default_timezone=UTC)
    until = serializers.DateTimeField(default_timezone=UTC)


class Counts(serializers.Serializer):
    counts = _counts()


class Reverted(serializers.ModelSerializer):
    count = serializers.IntegerField()
    left = serializers.IntegerField(help_text="Those that have not been restored.")

    class Meta:
        model = Reversion
        fields = ["id", "admin", "person", "since", "until", "created_at", "count", "left"]


class Withdrawing(inputs.Input):
    withdrawn = serializers.BooleanField()


@operation(Dashboard, query=Aim)
def get_dashboard(request: Request, target: int, subset: int | None = None) -> dashboard.Dashboard:
    """Coverage, precision, pace, and the approvals left to reach a coverage."""
    return dashboard.dashboard(store.live_version_id() or 0, Scope(subset), target / 100)


@operation(Activity, paged=True)
def list_activity(request: Request) -> Window:
    """List who did what lately, newest first."""
    return Window.over(activity.latest(EVENTS))


@operation(Assigned, paged=True)
def list_assignments(request: Request) -> Rows:
    """List the assignments. The queue `next` deals by them."""
    return Rows(Assignment.objects.select_related("type"), ["priority", "pk"])


@operation(Assigned, role=Role.ADMIN, body=NewAssignment, status=201)
def assign(request: Request, **given: Any) -> Assignment:
    """Assign work by queue, subset or type."""
    return stream.assign(request.user, **given)


@operation(role=Role.ADMIN)
def unassign(request: Request, pk: int) -> None:
    """Remove an assignment."""
    stream.unassign(request.user, pk)


@operation(role=Role.ADMIN, body=Guidelines)
def set_guidelines(request: Request, name: str, text: str) -> None:
    """Set the guidelines that are shown beside a queue."""
    stream.set_guidelines(request.user, name, text)


@operation(Counts, role=Role.ADMIN, query=Period)
def preview_reversion(request: Request, person: int, since: datetime, until: datetime) -> Any:
    """Count a person's judgements in a period, by action."""
    found = reverting.revertible(get_object_or_404(User, pk=person), since, until)
    return {"counts": reverting.counts_by_action(found)}


@starts_job(role=Role.ADMIN, body=Period)
def revert(request: Request, person: int, since: datetime, until: datetime) -> Job:
    """Undo a person's judgements in a period."""
    author = get_object_or_404(User, pk=person)
    return started(reverting.create_reversion(request.user, author, since, until))


@operation(Reverted, role=Role.ADMIN, paged=True)
def list_reversions(request: Request) -> Rows:
    """List the reversions, newest first."""
    return Rows(reverting.reversions(), ["-pk"])


@starts_job(role=Role.ADMIN)
def restore_reverted(request: Request, pk: int) -> Job:
    """Make a reversion's judgements again."""
    return started(reverting.create_restoring(request.user, get_object_or_404(Reversion, pk=pk)))


@operation(Counts, role=Role.ADMIN)
def preview_withdrawal(request: Request, pk: int) -> dict[str, Any]:
    """What the next run would go without if this source were withdrawn."""
    return {"counts": withdrawing.preview(get_object_or_404(Source.objects.visible(), pk=pk))}


@operation(role=Role.ADMIN, body=Withdrawing)
def withdraw(request: Request, pk: int, withdrawn: bool) -> None:
    """Withdraw a source from the runs, or put it back."""
    source = get_object_or_404(Source.objects.imported(), pk=pk)
    withdrawing.set_withdrawn(request.user, source, withdrawn)
