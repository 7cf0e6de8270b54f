"""Jobs: following one, cancelling it, and fetching what it made."""

from typing import Any

import django_filters
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from kg import jobs
from kg.models import Job
from kg.views import jobs as pages
from termloom.accounts.access import Request
from termloom.api.operations import FILE, operation
from termloom.api.paging import Rows


class JobState(serializers.ModelSerializer):
    author = serializers.CharField(source="author.username", allow_null=True)
    result = serializers.SerializerMethodField()

    class Meta:
        model = Job
        fields = [
            *("id", "kind", "title", "author", "status", "step", "done", "total", "seconds_left"),
            *("cancel_requested", "result", "error", "created_at", "started_at", "ended_at"),
        ]

    def get_result(self, job: Job) -> dict[str, Any]:
        return {name: value for name, value in job.result.items() if name != "model"}


class JobLogLine(serializers.Serializer):
    at = serializers.DateTimeField()
    text = serializers.CharField()
    traceback = serializers.CharField(help_text="Empty unless you are an admin.")


class JobFilter(django_filters.FilterSet):
    kind = django_filters.CharFilter(help_text="Such as import, export, run, train, tag.")
    status = django_filters.ChoiceFilter(choices=Job.Status.choices)
    author = django_filters.CharFilter("author__username")


def starts_job(**options: Any) -> Any:
    """For an operation that hands a job to a worker and answers at once."""
    return operation(JobState, status=202, **options)


def started(job: Job, *uploads: Any, **options: Any) -> Job:
    pages.start(job, *uploads, **options)
    return job


@operation(JobState, paged=True, filters=JobFilter)
def list_jobs(request: Request) -> Rows:
    """List jobs, newest first."""
    jobs.notice_interruptions()
    return Rows(Job.objects.select_related("author"), ["-pk"])


@operation(JobState)
def get_job(request: Request, pk: int) -> Job:
    """A job's progress and result.

    Ask again while its status is queued or running.
    """
    jobs.notice_interruptions()
    return get_object_or_404(Job, pk=pk)


@operation(JobLogLine, paged=True)
def list_log(request: Request, pk: int) -> Rows:
    """List a job's log, oldest line first."""
    hidden = {} if request.user.is_admin else {"traceback": ""}
    lines = get_object_or_404(Job, pk=pk).log.all()
    return Rows(lines, present=lambda page: [vars(line) | hidden for line in page])


@operation(JobState)
def cancel_job(request: Request, pk: int) -> Job:
    """Cancel a job of yours; an admin may cancel any."""
    pages.cancel(request, pk)
    return Job.objects.get(pk=pk)


@operation(responses=FILE)
def download(request: Request, pk: int) -> HttpResponseBase:
    """The file that a finished job of yours made."""
    return pages.download(request, pk)
