"""The versions that are kept, each named by its run's id, and comparisons of them."""

from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from kg.models import GraphVersion, Job
from kg.views.api.jobs import started, starts_job
from kg.views.api.shapes import ConceptId
from mlpipeline import comparing, versions
from mlpipeline.models import Comparison, VersionEvent
from termloom.accounts.access import Request
from termloom.accounts.models import Role
from termloom.api import errors, inputs
from termloom.api.operations import PRUNED, operation
from termloom.api.paging import Rows, Window


class Version(serializers.ModelSerializer):
    run = serializers.IntegerField(source="job_id")

    class Meta:
        model = GraphVersion
        fields = ["run", "term_count", "concept_count", "discovered_count", "published_at"]


class KeptVersions(serializers.Serializer):
    live = Version(allow_null=True)
    previous = Version(allow_null=True, help_text="The one that a rollback restores.")
    held = Version(allow_null=True, help_text="It waits for an admin to publish or discard it.")


class Event(serializers.ModelSerializer):
    author = serializers.CharField(source="author.username", allow_null=True)

    class Meta:
        model = VersionEvent
        fields = ["run", "action", "author", "at"]


class ComparisonSummary(serializers.ModelSerializer):
    sizes = serializers.DictField(help_text="By name, the old count and the new.")
    changes = serializers.DictField(child=serializers.IntegerField())
    scores = serializers.ListField(child=serializers.DictField(), help_text="On the gold sets.")
    objections = inputs.texts(help_text="Why the new version should not go live unseen.")

    class Meta:
        model = Comparison
        fields = ["id", "old", "new", "sizes", "changes", "scores", "objections", "created_at"]


class TwoRuns(inputs.Input):
    old = inputs.number()
    new = inputs.number()


class KindOfChange(serializers.Serializer):
    kind = serializers.ChoiceField(comparing.KINDS)


class Named(serializers.Serializer):
    concept = ConceptId()
    term = serializers.IntegerField()
    text = serializers.CharField()


class Change(serializers.Serializer):
    subject = Named()
    mentions = serializers.IntegerField()
    parts = Named(many=True, help_text="Of a merge or a split; or a relation's tail.")
    relation = serializers.CharField()
    more_parts = serializers.IntegerField()


@operation(KeptVersions)
def get_versions(request: Request) -> dict[str, GraphVersion]:
    """The versions of the graph that the database keeps."""
    return versions.kept()


@operation(Event, paged=True)
def list_version_events(request: Request) -> Rows:
    """List what became of each run's version, newest first."""
    return Rows(VersionEvent.objects.select_related("author"), ["-pk"])


@starts_job(role=Role.ADMIN)
def publish_version(request: Request, run: int) -> Job:
    """Make the held version live."""
    return started(versions.create_approval(run, request.user))


@starts_job(role=Role.ADMIN)
def discard_version(request: Request, run: int) -> Job:
    """Delete the held version."""
    return started(versions.create_discard(run, request.user))


@starts_job(role=Role.ADMIN)
def roll_back(request: Request, run: int) -> Job:
    """Make the previous version live again, with every decision made since."""
    return started(versions.create_rollback(run, request.user))


@operation(ComparisonSummary, paged=True)
def list_comparisons(request: Request) -> Rows:
    """List the comparisons, newest first."""
    return Rows(Comparison.objects.all(), ["-pk"])


@starts_job(role=Role.CURATOR, body=TwoRuns)
def compare_versions(request: Request, old: int, new: int) -> Job:
    """Compare the kept versions of two runs. The job's result names the comparison."""
    return started(versions.create_comparison(old, new, request.user))


@operation(ComparisonSummary)
def get_comparison(request: Request, pk: int) -> Comparison:
    """How many terms, merges, splits and relations differ, and the scores on the gold sets."""
    return get_object_or_404(Comparison, pk=pk)


@operation(Change, paged=True, query=KindOfChange, responses=PRUNED)
def list_changes(request: Request, pk: int, kind: str) -> Window:
    """List a comparison's changes of one kind, those with most mentions first."""
    found = get_object_or_404(Comparison.objects.exclude(old=None), pk=pk)

    def fetch(count: int, skipped: int) -> Any:
        if (changes := comparing.changes(found, kind, skipped, count)) is None:
            raise errors.Gone("The lists of this comparison have been pruned.")
        return changes

    return Window(fetch)
