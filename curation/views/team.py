"""The lead's pages: the dashboard, the activity feed, assignments and guidelines."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from curation.kinds import KINDS
from curation.leading import activity, stream
from curation.leading.dashboard import dashboard as figures
from curation.models import Assignment, Queue
from curation.scope import Scope
from kg import database
from kg.errors import UserError
from kg.graph import store
from kg.models import SemanticType
from kg.views import inputs
from termloom.accounts.access import Request
from termloom.accounts.models import User

USUAL_TARGET = 80
EVENTS = 100


@database.snapshot()
def dashboard(request: Request) -> HttpResponse:
    scope, version = Scope(inputs.number(request.GET, "subset") or None), store.live_version_id()
    if (target := inputs.number(request.GET, "target") or USUAL_TARGET) > 100:
        raise UserError(_("A coverage is a percentage, up to 100."))
    found = figures(version, scope, target / 100) if version else None
    return render(
        request, "team/dashboard.html", {"board": found, "scope": scope, "target": target}
    )


def feed(request: Request) -> HttpResponse:
    return render(request, "team/activity.html", {"events": activity.latest(EVENTS)})


def assignments(request: Request) -> HttpResponse:
    if request.method == "POST":
        data = request.POST
        numbers = {name: inputs.number(data, name) for name in ("priority", "curator", "subset")}
        name, type_name = inputs.text(data, "queue"), inputs.text(data, "type_name")
        stream.assign(request.user, name=name, type_name=type_name, **numbers)
        messages.success(request, _("Assigned."))
        return redirect("assignments")
    guidelines = dict(Queue.objects.values_list("name", "guidelines"))
    context = {
        "assignments": Assignment.objects.select_related("curator", "subset", "type"),
        "curators": [each for each in User.objects.filter(is_active=True) if each.is_curator],
        "kinds": KINDS,
        "guidelines": [(kind, guidelines[name]) for name, kind in KINDS.items()],
        "types": SemanticType.objects.all(),
    }
    return render(request, "team/assignments.html", context)


@require_POST
def unassign(request: Request, pk: int) -> HttpResponse:
    stream.unassign(request.user, pk)
    messages.success(request, _("Removed the assignment."))
    return redirect("assignments")


@require_POST
def set_guidelines(request: Request) -> HttpResponse:
    stream.set_guidelines(request.user, *(inputs.text(request.POST, n) for n in ("queue", "text")))
    messages.success(request, _("Saved the guidelines."))
    return redirect("assignments")
