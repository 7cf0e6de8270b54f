"""The versions that are kept, what admins do with them, and comparisons."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from kg.views import inputs
from kg.views.jobs import start
from mlpipeline import comparing
from mlpipeline import versions as kept_versions
from mlpipeline.models import Comparison, VersionEvent
from termloom.accounts.access import Request

LISTED_EVENTS = 50
LISTED_COMPARISONS = 20
LISTED_CHANGES = 100


def versions(request: Request) -> HttpResponse:
    kept = kept_versions.kept()
    events = VersionEvent.objects.select_related("author").order_by("-pk")
    context = {
        "kept": kept,
        "gate": kept["held"].job.comparisons.order_by("pk").first() if "held" in kept else None,
        "events": events[:LISTED_EVENTS],
        "comparisons": Comparison.objects.exclude(old=None).order_by("-pk")[:LISTED_COMPARISONS],
    }
    return render(request, "mlpipeline/versions.html", context)


@require_POST
def roll_back(request: Request, run: int) -> HttpResponse:
    return start(kept_versions.create_rollback(run, request.user))


@require_POST
def approve(request: Request, run: int) -> HttpResponse:
    return start(kept_versions.create_approval(run, request.user))


@require_POST
def discard(request: Request, run: int) -> HttpResponse:
    return start(kept_versions.create_discard(run, request.user))


@require_POST
def compare(request: Request) -> HttpResponse:
    old, new = (inputs.number(request.POST, name) for name in ("old", "new"))
    return start(kept_versions.create_comparison(old, new, request.user))


def comparison(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(Comparison.objects.exclude(old=None), pk=pk)
    first = next((kind for kind in comparing.KINDS if found.changes[kind]), comparing.KINDS[0])
    kind, offset = inputs.text(request.GET, "show") or first, inputs.number(request.GET, "from")
    changes = comparing.changes(found, kind, offset, LISTED_CHANGES)
    kept = kept_versions.kept()
    context = {
        "comparison": found,
        "sizes": [(name, *found.sizes[name]) for name in comparing.SIZES],
        "kinds": [(name, found.changes[name]) for name in comparing.KINDS],
        "kind": kind,
        "changes": changes,
        "next": offset + LISTED_CHANGES if offset + LISTED_CHANGES < found.changes[kind] else None,
        "is_held": "held" in kept and kept["held"].job_id == found.new_id,
    }
    return render(request, "mlpipeline/comparison.html", context)
