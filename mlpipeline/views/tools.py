"""Exports, tagging and clustering from the browser. Each is a job that ends in a download."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from curation import feedback, graph_export
from curation.views.scopes import scope_in
from kg.graph import store
from kg.models import Job
from kg.views.jobs import start, uploads_in
from mlpipeline import tagging
from mlpipeline.clustering import create_clustering
from termloom.accounts.access import Request, role_required
from termloom.accounts.models import Role

RECENT_JOBS = 10


def tools(request: Request) -> HttpResponse:
    own = Job.objects.filter(author=request.user, kind__in=["export", "tag", "cluster"])
    context = {
        "jobs": own.order_by("-pk")[:RECENT_JOBS],
        "formats": tagging.FORMATS,
        "graph_formats": graph_export.FORMATS,
        "has_graph": bool(store.live_version_id()),
    }
    return render(request, "mlpipeline/tools.html", context)


@require_POST
def start_graph_export(request: Request) -> HttpResponse:
    file_format = request.POST.get("format", "tsv")
    job = graph_export.create_graph_export(file_format, request.user, scope_in(request.POST))
    return start(job, download=graph_export.download_name(file_format))


@require_POST
def start_feedback_export(request: Request) -> HttpResponse:
    job = feedback.create_feedback_export(request.user, scope_in(request.POST))
    return start(job, download=feedback.DOWNLOAD_NAME)


@require_POST
@role_required(Role.CURATOR)
def start_tagging(request: Request) -> HttpResponse:
    uploads, file_format = uploads_in(request), request.POST.get("format", "")
    job = tagging.create_tagging(file_format, request.user)
    return start(job, uploads, f"tagged.{file_format}")


@require_POST
@role_required(Role.CURATOR)
def start_clustering(request: Request) -> HttpResponse:
    uploads = uploads_in(request)
    return start(create_clustering(request.user), uploads, "groups.tsv")
