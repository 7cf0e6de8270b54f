"""A job's page, and starting jobs that take uploads or give downloads."""

import shutil
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

from django.core.exceptions import PermissionDenied
from django.core.files.storage import FileSystemStorage
from django.core.files.uploadedfile import UploadedFile
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django.views.decorators.vary import vary_on_headers
from django_htmx.http import HttpResponseClientRefresh

from kg import jobs
from kg.errors import UserError
from kg.models import Job
from termloom.accounts.access import Request

DOWNLOAD_LIFETIME = timedelta(days=7)
LOG_LINES = 200


def uploads_in(request: Request) -> list[UploadedFile]:
    if not (files := request.FILES.getlist("files")):
        raise UserError(_("Choose at least one file."))
    return files


def start(
    job: Job, uploads: Sequence[UploadedFile] = (), download: str = "", **others: UploadedFile
) -> HttpResponse:
    """Give the job its `files` and its `output`, hand it to a worker and go to its page."""

    def stored(folder: object, upload: UploadedFile) -> str:
        storage = FileSystemStorage(job.uploads / str(folder))
        return storage.path(storage.save(upload.name, upload))

    try:
        # Files of different names share a folder, where brat's .ann finds its .txt.
        earlier = Counter[str | None]()
        for upload in uploads:
            earlier[upload.name] += 1
            job.arguments["files"].append(stored(f"upload-{earlier[upload.name]}", upload))
        job.arguments |= {name: stored(name, upload) for name, upload in others.items()}
    except OSError as error:
        jobs.cancel(job)
        raise UserError(
            _("The upload could not be stored: {cause}.").format(cause=error.strerror)
        ) from error
    if download:
        _delete_old_downloads(job.outputs.parent)
        job.arguments["output"] = str(job.outputs / download)
    job.save(update_fields=["arguments"])
    return redirect(jobs.enqueue(job))


def _delete_old_downloads(folder: Path) -> None:
    for old in folder.glob("*"):
        if old.stat().st_mtime < (timezone.now() - DOWNLOAD_LIFETIME).timestamp():
            shutil.rmtree(old, ignore_errors=True)


def _download_of(job: Job) -> Path | None:
    finished = job.status == Job.Status.FINISHED
    return next((file for file in job.outputs.glob("*") if finished and file.is_file()), None)


def watch(request: Request, pk: int, fragment: str, page: str, **context: object) -> HttpResponse:
    """A job's page, or the part of it that htmx polls until the job ends."""
    jobs.notice_interruptions()
    found = get_object_or_404(Job.objects.select_related("author"), pk=pk)
    if request.htmx and not found.is_active:
        return HttpResponseClientRefresh()
    context |= {
        "job": found,
        "worker_is_alive": jobs.worker_is_alive(),
        "log": list(found.log.order_by("-pk")[:LOG_LINES])[::-1],
        "download": _download_of(found),
    }
    return render(request, fragment if request.htmx else page, context)


@vary_on_headers("HX-Request")
def job(request: Request, pk: int) -> HttpResponse:
    return watch(request, pk, "kg/_job_status.html", "kg/job.html")


@require_POST
def cancel(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(Job, pk=pk)
    if found.author_id != request.user.pk and not request.user.is_admin:
        raise PermissionDenied(_("Only the person who started a job, or an admin, can cancel it."))
    jobs.cancel(found)
    return redirect(found)


def download(request: Request, pk: int) -> FileResponse:
    found = get_object_or_404(Job, pk=pk)
    if found.author_id != request.user.pk:  # Not even admins: they may be raters of what it holds.
        raise PermissionDenied(_("Only the person who started a job can download its result."))
    if not (file := _download_of(found)):
        raise UserError(
            _("There is no file to download. Files are kept for {days} days.").format(
                days=DOWNLOAD_LIFETIME.days
            )
        )
    return FileResponse(file.open("rb"), as_attachment=True)
