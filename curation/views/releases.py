"""Making, listing, downloading and verifying releases."""

from pathlib import PurePosixPath

from django.core.paginator import Paginator
from django.http import FileResponse, Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from curation.graph_export import FORMATS
from curation.models import Release
from curation.releases import files, making
from curation.views.scopes import scope_in
from kg import jobs
from kg.errors import UserError
from kg.graph import store
from kg.models import Job
from kg.views import inputs
from termloom.accounts.access import Request

RELEASES_PER_PAGE = 50
RECENT_JOBS = 5


def releases(request: Request) -> HttpResponse:
    """A refused form comes back as it was filled in, so that its notes are not lost."""
    name, notes = inputs.text(request.POST, "name"), inputs.text(request.POST, "notes")
    chosen, scope, problem = list(FORMATS), scope_in(request.POST), None
    if request.method == "POST":
        chosen = request.POST.getlist("formats")
        try:
            jobs.enqueue(making.create_release(request.user, name, notes, chosen, scope))
            return redirect("releases")
        except UserError as error:
            problem = error
    attempts = Job.objects.filter(kind="release")
    unfinished = attempts.exclude(status__in=[Job.Status.FINISHED, *Job.ACTIVE])
    if newest := Release.objects.first():
        unfinished = unfinished.filter(created_at__gt=newest.created_at)
    context = {
        "page": Paginator(Release.objects.all(), RELEASES_PER_PAGE).get_page(
            request.GET.get("page")
        ),
        "has_graph": bool(store.live_version_id()),
        "formats": FORMATS,
        "scope": scope,
        "baseline": making.BASELINE,
        "form": {"name": name, "notes": notes, "formats": chosen, "problem": problem},
        "running": attempts.filter(status__in=Job.ACTIVE).first(),
        "jobs": unfinished.order_by("-pk")[:RECENT_JOBS],
    }
    return render(request, "releases/releases.html", context, status=400 if problem else 200)


def release(request: Request, name: str) -> HttpResponse:
    found = get_object_or_404(Release, name=name)
    manifest = found.manifest
    checks = Job.objects.filter(kind="verify", arguments__name=name)
    context = {
        "release": found,
        "manifest": manifest,
        "changes": sorted((change, n) for change, n in manifest["changes"].items() if n),
        "formats": [
            (
                each,
                [file for file in manifest["files"] if file["path"].startswith(f"{key}/")],
                sorted(manifest["formats"][key]["left_out"].items()),
            )
            for key, each in FORMATS.items()
            if key in manifest["formats"]
        ],
        "check": checks.order_by("pk").last(),
    }
    return render(request, "releases/release.html", context)


def download_file(request: Request, name: str, path: str) -> FileResponse:
    found = get_object_or_404(Release, name=name)
    if path not in files.checksums(found):
        raise Http404
    file = files.file_of(found, path).open("rb")
    saved = {"filename": PurePosixPath(path).name, "content_type": "application/octet-stream"}
    return FileResponse(file, as_attachment=True, **saved)


def download(request: Request, name: str) -> StreamingHttpResponse:
    blocks = files.zipped(get_object_or_404(Release, name=name))
    headers = {"Content-Disposition": content_disposition_header(True, f"{name}.zip") or ""}
    return StreamingHttpResponse(blocks, content_type="application/zip", headers=headers)


@require_POST
def verify(request: Request, name: str) -> HttpResponse:
    found = get_object_or_404(Release, name=name)
    jobs.enqueue(files.create_verification(found, request.user))
    return redirect(found)
