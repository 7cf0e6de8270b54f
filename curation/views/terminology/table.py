"""The concept table, with its bulk actions and saved views."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from curation import log
from curation.mapping.queueing import best_offers
from curation.models import SavedView, Subset
from curation.sheets import writing
from curation.terminology import bulk, subsets, table
from curation.terminology.facts import facts_of
from kg import database, jobs
from kg.errors import UserError
from kg.graph import store
from kg.graph.members import STATUSES
from kg.models import Job, SemanticType, Source
from kg.views import inputs
from kg.views.jobs import start
from mlpipeline.mapping import create_suggesting
from termloom.accounts.access import Request, role_required
from termloom.accounts.models import Role

PAGE_ROWS = 100
COLUMNS = {
    "name": gettext_lazy("Concept"),
    "status": gettext_lazy("Status"),
    "type": gettext_lazy("Types"),
    "-terms": gettext_lazy("Terms"),
    "-mentions": gettext_lazy("Mentions"),
    "id": gettext_lazy("Id"),
}


def table_url(criteria: table.Criteria) -> str:
    return reverse("table", query=dict(criteria))


def _headings(criteria: table.Criteria) -> list[tuple[str, str, str, bool]]:
    """Each column's title, the address that sorts by it, how it is sorted, and if it counts."""
    order, found = criteria.get("order", "-mentions"), []
    for first, title in COLUMNS.items():
        name = first.lstrip("-")
        now = {name: "ascending", f"-{name}": "descending"}.get(order, "")
        following = {"ascending": f"-{name}", "descending": name}.get(now, first)
        address = table_url({**criteria, "order": following})
        found.append((str(title), address, now, name in ("terms", "mentions")))
    return found


@database.snapshot()
def concept_table(request: Request) -> HttpResponse:
    criteria, version = table.criteria_in(request.GET), store.live_version_id() or 0
    found, offset = table.meeting(version, criteria), inputs.number(request.GET, "from")
    states = list(found.select_related("preferred")[offset : offset + PAGE_ROWS])
    concepts, vocabulary = [state.concept_id for state in states], criteria.get("offers")
    offers = best_offers(version, vocabulary, concepts) if vocabulary else {}
    facts = facts_of(version, concepts) if vocabulary else {}
    mapped = {c: [m for m in facts[c].mappings if m.vocabulary == vocabulary] for c in facts}
    total, sources = found.count(), Source.objects.visible()
    context = {
        "criteria": criteria,
        "here": table_url(criteria),
        "headings": _headings(criteria),
        "rows": [(s, mapped.get(s.concept_id), offers.get(s.concept_id)) for s in states],
        "total": total,
        "first": offset + 1,
        "last": offset + len(states),
        "previous": max(offset - PAGE_ROWS, 0) if offset else None,
        "has_graph": bool(version),
        "statuses": STATUSES,
        "types": SemanticType.objects.all(),
        "vocabularies": sources.filter(kind=Source.Kind.VOCABULARY),
        "corpora": sources.filter(kind=Source.Kind.CORPUS),
        "views": [(view, table_url(view.criteria)) for view in SavedView.objects.all()],
        "token": log.new_token(),
    }
    return render(request, "terminology/table.html", context)


def _chosen(data: QueryDict, criteria: table.Criteria) -> list[int]:
    if "every" not in data:
        if not (ticked := inputs.numbers(data.getlist("concepts"))):
            raise UserError(_("Tick at least one concept first."))
        return ticked
    found = table.concepts_meeting(store.required_version(), criteria)
    if len(found) != inputs.number(data, "every"):
        raise UserError(
            _("The filter gives {count:,} concepts now. Look at them again first.").format(
                count=len(found)
            )
        )
    return found


@require_POST
@role_required(Role.CURATOR)
def act(request: Request) -> HttpResponse:
    data, user, criteria = request.POST, request.user, table.criteria_in(request.GET)
    concepts, action = _chosen(data, criteria), inputs.text(data, "action")
    if action == "sheet":
        return start(writing.create_concept_sheet(user, concepts), download=writing.DOWNLOAD_NAME)
    if action == "suggest":
        return start(create_suggesting(criteria.get("offers", 0), concepts, user))
    if action in ("add", "remove"):
        subset = get_object_or_404(Subset, pk=inputs.number(data, "target"))
        subsets.change_subset(user, subset, **{action: concepts})
        messages.success(request, _("Changed the subset {subset}.").format(subset=subset))
        return redirect(table_url(criteria))
    value = inputs.text(data, "type") if action == "retype" else str(criteria.get("offers", ""))
    token = inputs.form_token(data)
    result: Any = bulk.act(user, action, value, concepts, token)
    if isinstance(result, Job):
        return redirect(jobs.enqueue(result))
    if result["unchanged"]:
        done = _("Changed {changed:,}. {unchanged:,} needed no change. History has an Undo.")
    else:
        done = _("Changed {changed:,}. History has an Undo.")
    messages.success(request, done.format(**result))
    return redirect(table_url(criteria))


@require_POST
def save(request: Request) -> HttpResponse:
    """The table's criteria, as a view or as a subset."""
    criteria, name = table.criteria_in(request.GET), inputs.text(request.POST, "name")
    if inputs.text(request.POST, "as") == "subset":
        return redirect(subsets.create_subset(request.user, name, criteria=criteria))
    table.save_view(request.user, name, criteria)
    messages.success(request, _("Saved the view."))
    return redirect(table_url(criteria))


@require_POST
def delete_view(request: Request, pk: int) -> HttpResponse:
    view = get_object_or_404(SavedView, pk=pk)
    table.delete_view(request.user, view)
    messages.success(request, _("Deleted the view."))
    return redirect(table_url(view.criteria))
