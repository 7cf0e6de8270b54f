"""The Label Studio page: its connection, projects, accounts, and the answers held back."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from curation.label_studio import connection, people, projects, pulling, pushing, remote
from curation.models import GoldSet
from curation.models.label_studio import StudioAccount, StudioProject
from kg import jobs
from kg.models import Job
from kg.views import inputs
from termloom.accounts.access import Request, role_required
from termloom.accounts.models import Role, User

LISTED_ANSWERS = 100
LISTED_JOBS = 8


@role_required(Role.ADMIN)
def page(request: Request) -> HttpResponse:
    jobs.notice_interruptions()
    held = pulling.held_back().exclude(problem=pulling.UNLINKED)
    context = {
        "how_to_install": "" if remote.is_installed() else remote.HOW_TO_INSTALL,
        "address": connection.address(),
        "projects": pulling.pushed(),
        "gold_sets": GoldSet.objects.all(),
        "max_limit": pushing.MAX_LIMIT,
        "accounts": people.listed(),
        "users": User.objects.filter(is_active=True).exclude(role=Role.VIEWER).order_by("username"),
        "held": held[:LISTED_ANSWERS],
        "held_count": held.count(),
        "jobs": Job.objects.filter(kind=projects.JOB_KIND).order_by("-pk")[:LISTED_JOBS],
    }
    return render(request, "label_studio/page.html", context)


@sensitive_post_parameters("token")
@require_POST
def connect(request: Request) -> HttpResponse:
    url, token = (inputs.text(request.POST, name) for name in ("url", "token"))
    connection.connect(request.user, url, token)
    messages.success(request, _("Label Studio accepted the token."))
    return redirect("label_studio")


@require_POST
def disconnect(request: Request) -> HttpResponse:
    connection.disconnect(request.user)
    messages.success(request, _("The address and the token are deleted."))
    return redirect("label_studio")


@require_POST
@role_required(Role.ADMIN)
def push(request: Request) -> HttpResponse:
    pk, limit = (inputs.number(request.POST, name) for name in ("gold_set", "limit"))
    gold_set = get_object_or_404(GoldSet, pk=pk) if pk else None
    return redirect(jobs.enqueue(pushing.create_push(request.user, gold_set, limit)))


@require_POST
@role_required(Role.ADMIN)
def pull(request: Request) -> HttpResponse:
    pk = inputs.number(request.POST, "project")
    project = get_object_or_404(StudioProject, pk=pk) if pk else None
    return redirect(jobs.enqueue(pulling.create_pull(request.user, project)))


@require_POST
@role_required(Role.ADMIN)
def link(request: Request, pk: int) -> HttpResponse:
    account, chosen = get_object_or_404(StudioAccount, pk=pk), inputs.number(request.POST, "user")
    people.link(request.user, account, get_object_or_404(User, pk=chosen) if chosen else None)
    done = _("The next pull credits {account} to {person}.")
    messages.success(request, done.format(account=account, person=account.user or _("nobody")))
    return redirect("label_studio")
