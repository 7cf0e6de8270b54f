"""Uploading patents, and the preview in which their filter is chosen."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from kg.graph.census import Share
from kg.models import Job
from kg.views import inputs
from kg.views.jobs import start, uploads_in, watch
from patents import importing
from patents.analysis import state
from patents.codes import PRESETS
from termloom.accounts.access import Request, role_required
from termloom.accounts.models import Role


def _codes(request: Request) -> dict[str, str]:
    return {name: inputs.text(request.POST, name) for name in ("preset", "keep", "exclude")}


@role_required(Role.ADMIN)
def start_import(request: Request) -> HttpResponse:
    if request.method != "POST":
        context = {"presets": PRESETS, "corpora": state.corpora()}
        return render(request, "patents/import.html", context)
    uploads, name = uploads_in(request), inputs.text(request.POST, "name")
    job = importing.create_import(name, [], request.user, **_codes(request))
    start(importing.previewed(job), uploads)
    return redirect("patent_preview", job.pk)


def preview(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk)
    if not (job.is_preview and importing.is_patent_import(job)):
        return redirect(job)
    result = job.result
    bars = {
        name: [Share(code, count, count / result[among]) for code, count in result.get(name, ())]
        for name, among in (("codes", "applications"), ("kept_codes", "passing"))
    }
    return watch(
        request, pk, "kg/_job_status.html", "patents/preview.html", presets=PRESETS, **bars
    )


@require_POST
@role_required(Role.ADMIN)
def filter_again(request: Request, pk: int) -> HttpResponse:
    importing.filter_again(request.user, get_object_or_404(Job, pk=pk), **_codes(request))
    return redirect("patent_preview", pk)
