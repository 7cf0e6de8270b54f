"""The backups page. The files stay on the server: they hold blind work and password hashes."""

from django.http import HttpResponse
from django.shortcuts import render

from kg.models import Job
from kg.views.api.jobs import started, starts_job
from kg.views.jobs import start
from termloom.accounts.access import Request, role_required
from termloom.accounts.models import Role
from termloom.backups.making import KIND, create_backup, folder

RECENT_JOBS = 30


@role_required(Role.ADMIN)
def backups(request: Request) -> HttpResponse:
    if request.method == "POST":
        return start(create_backup(request.user))
    jobs = Job.objects.filter(kind=KIND).order_by("-pk")[:RECENT_JOBS]
    return render(request, "accounts/backups.html", {"jobs": jobs, "folder": folder()})


@starts_job(role=Role.ADMIN)
def back_up(request: Request) -> Job:
    """Write a backup into the server's `backups` folder."""
    return started(create_backup(request.user))
