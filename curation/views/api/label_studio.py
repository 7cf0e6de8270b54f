"""The bridge to Label Studio."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.views.decorators.debug import sensitive_variables
from rest_framework import serializers

from curation.label_studio import connection, people, pulling, pushing, remote
from curation.models.label_studio import StudioAccount, StudioAnswer, StudioProject
from curation.views.api.gold.sets import set_of
from kg.models import Job
from kg.views.api.jobs import started, starts_job
from termloom.accounts.access import Request
from termloom.accounts.models import Role, User
from termloom.api import inputs
from termloom.api.operations import operation
from termloom.api.paging import Rows


class StudioConnection(serializers.Serializer):
    url = serializers.CharField(help_text="Empty until an admin has connected.")
    is_installed = serializers.BooleanField(help_text="Whether the server has label-studio-sdk.")


class StudioAccess(inputs.Input):
    url = serializers.CharField()
    token = serializers.CharField(help_text="Label Studio's. It is never given back.")


class Project(serializers.ModelSerializer):
    counted = serializers.IntegerField(help_text="Answers that count.")
    held = serializers.IntegerField(help_text="Answers that are held back.")

    class Meta:
        model = StudioProject
        fields = ["id", "gold_set", "number", "tasks", "counted", "held", "pushed_at", "pulled_at"]


class Account(serializers.ModelSerializer):
    user = serializers.CharField(source="user.username", allow_null=True)
    answer_count = serializers.IntegerField()

    class Meta:
        model = StudioAccount
        fields = ["id", "number", "email", "user", "answer_count"]


class Link(inputs.Input):
    user = serializers.SlugRelatedField("username", queryset=User.objects.all(), allow_null=True)


class HeldAnswer(serializers.ModelSerializer):
    class Meta:
        model = StudioAnswer
        fields = ["project", "task", "account", "problem"]


class Push(inputs.Input):
    gold_set = inputs.number(allow_null=True, help_text="Null for the synonym queue.")
    limit = inputs.number(0, pushing.MAX_LIMIT, default=0, help_text="Only the first so many.")


class Pull(inputs.Input):
    project = inputs.number(required=False, help_text="By default, all of them.")


def _connection() -> dict[str, Any]:
    return {"url": connection.address(), "is_installed": remote.is_installed()}


@operation(StudioConnection, role=Role.ADMIN)
def get_studio(request: Request) -> dict[str, Any]:
    """Which Label Studio is connected."""
    return _connection()


@operation(StudioConnection, role=Role.ADMIN, body=StudioAccess)
@sensitive_variables("token")
def connect_studio(request: Request, url: str, token: str) -> dict[str, Any]:
    """Connect to a Label Studio, once it has accepted the token."""
    connection.connect(request.user, url, token)
    return _connection()


@operation(role=Role.ADMIN)
def disconnect_studio(request: Request) -> None:
    """Forget the address and the token."""
    connection.disconnect(request.user)


@operation(Project, role=Role.ADMIN, paged=True)
def list_studio_projects(request: Request) -> Rows:
    """List what has been pushed."""
    return Rows(pulling.pushed())


@operation(Account, role=Role.ADMIN, paged=True)
def list_studio_accounts(request: Request) -> Rows:
    """List Label Studio's accounts, and whose they are."""
    return Rows(people.listed())


@operation(Account, role=Role.ADMIN, body=Link)
def link_studio_account(request: Request, pk: int, user: User | None) -> StudioAccount:
    """Say whose an account is. The next pull credits its answers to them."""
    account = get_object_or_404(people.listed(), pk=pk)
    people.link(request.user, account, user)
    return account


@operation(HeldAnswer, role=Role.ADMIN, paged=True)
def list_held_answers(request: Request) -> Rows:
    """List why answers are held back."""
    return Rows(pulling.held_back())


@starts_job(role=Role.ADMIN, body=Push)
def push_to_studio(request: Request, gold_set: int | None, limit: int) -> Job:
    """Push a gold set or the synonym queue as a project. Pushing again adds what is new."""
    return started(pushing.create_push(request.user, set_of(gold_set) if gold_set else None, limit))


@starts_job(role=Role.ADMIN, body=Pull)
def pull_from_studio(request: Request, project: int = 0) -> Job:
    """Pull the answers back."""
    found = get_object_or_404(StudioProject, pk=project) if project else None
    return started(pulling.create_pull(request.user, found))
