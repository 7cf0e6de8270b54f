"""The log, and the figures on the graph's precision and the curators' agreement."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from curation import history, log
from curation.kinds import KINDS, kind_of
from curation.models import Queue
from curation.synonyms.answers import QUEUE
from curation.synonyms.quality import audited_precision, curator_agreement
from kg.graph import store
from kg.views import inputs
from termloom.accounts.access import Request

PAGE_LINES = 50


def log_page(request: Request) -> HttpResponse:
    judgements = history.visible_to(request.user)
    if before := inputs.number(request.GET, "before"):
        judgements = judgements.filter(pk__lt=before)
    if "mine" in request.GET:
        judgements = judgements.filter(author=request.user)
    if author := inputs.text(request.GET, "author"):
        judgements = judgements.filter(author__username=author)
    lines = history.lines(judgements, request.user, PAGE_LINES + 1)
    older = lines[PAGE_LINES - 1].judgement.pk if lines[PAGE_LINES:] else None
    return render(request, "curation/history.html", {"lines": lines[:PAGE_LINES], "older": older})


def quality(request: Request) -> HttpResponse:
    pairs, alpha = curator_agreement()
    context = {
        "precision": audited_precision(store.live_version_id()),
        "pairs": pairs,
        "alpha": alpha,
        "queues": [(KINDS[each.name], each.raters) for each in Queue.objects.order_by("name")],
        "most_raters": log.MAX_RATERS,
    }
    return render(request, "curation/quality.html", context)


@require_POST
def set_raters(request: Request) -> HttpResponse:
    name = inputs.text(request.POST, "queue") or QUEUE
    log.set_raters(request.user, kind_of(name).name, inputs.number(request.POST, "raters"))
    messages.success(request, _("Saved."))
    return redirect("quality")
