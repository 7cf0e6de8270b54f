"""The subsets, and one of them."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from curation.leading.dashboard import by_status
from curation.models import Subset
from curation.scope import Scope
from curation.terminology import subsets
from curation.views.terminology.table import table_url
from kg.errors import UserError
from kg.graph import store
from kg.views import inputs
from termloom.accounts.access import Request


def list_subsets(request: Request) -> HttpResponse:
    """A refused list comes back as it was pasted."""
    name, listed, problem = inputs.text(request.POST, "name"), request.POST.get("list", ""), None
    if request.method == "POST":
        try:
            concepts = subsets.concepts_listed(store.required_version(), listed)
            return redirect(subsets.create_subset(request.user, name, concepts=concepts))
        except UserError as error:
            problem = error
    context = {
        "subsets": Subset.objects.select_related("author"),
        "form": {"name": name, "list": listed, "problem": problem},
    }
    return render(request, "terminology/subsets.html", context, status=400 if problem else 200)


def subset(request: Request, pk: int) -> HttpResponse:
    found, version = get_object_or_404(Subset, pk=pk), store.live_version_id() or 0
    context = {
        "subset": found,
        "counts": by_status(version, Scope(pk))[0],
        "source": found.criteria is not None and table_url(found.criteria),
    }
    try:
        context["drift"] = list(map(len, subsets.drift(version, found)))
    except UserError as error:
        context["problem"] = error
    return render(request, "terminology/subset.html", context)


@require_POST
def update(request: Request, pk: int) -> HttpResponse:
    subsets.update_subset(request.user, found := get_object_or_404(Subset, pk=pk))
    messages.success(request, _("Updated."))
    return redirect(found)


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    subsets.delete_subset(request.user, get_object_or_404(Subset, pk=pk))
    messages.success(request, _("Deleted the subset. Its concepts are unchanged."))
    return redirect("subsets")
