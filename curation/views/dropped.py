"""The predicted strings that cleaning kept out of the graph, and restoring one."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from curation import log
from curation.dropped import dropped_from, reasons
from curation.gold.blindness import visible_contexts
from curation.models import Status
from curation.terms.candidates import restore
from kg.graph import mentions, store
from kg.views import inputs
from termloom.accounts.access import Request

PAGE_ROWS = 40


def dropped(request: Request) -> HttpResponse:
    version, offset = store.live_version_id() or 0, inputs.number(request.GET, "from")
    reason, query = (inputs.text(request.GET, name) for name in ("reason", "q"))
    rows = list(dropped_from(version, reason, query)[offset : offset + PAGE_ROWS + 1])
    contexts = {row.term_id: mentions.sighted(version, row.term_id, 1) for row in rows[:PAGE_ROWS]}
    visible = set(visible_contexts(request.user, [c for own in contexts.values() for c in own]))
    context = {
        "rows": [
            (row, [c for c in contexts[row.term_id] if c in visible]) for row in rows[:PAGE_ROWS]
        ],
        "reasons": reasons(version),
        "reason": reason,
        "query": query,
        "next": offset + PAGE_ROWS if rows[PAGE_ROWS:] else None,
        "version": store.live_version(),
        "token": log.new_token(),
    }
    return render(request, "curation/dropped.html", context)


@require_POST
def restore_term(request: Request, term: int) -> HttpResponse:
    judgement = restore(request.user, term, token=f"{inputs.text(request.POST, 'token')}-{term}")
    if judgement.decisions.filter(status=Status.DISPUTED).exists():
        messages.warning(request, _("Another curator rejected it, so it waits for an adjudicator."))
    else:
        messages.success(request, _("Restored. History has an Undo for it."))
    return redirect(reverse("dropped", query=request.GET))
