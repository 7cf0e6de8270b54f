"""Adjudication: one dispute on screen, with the judgements on each side."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from curation import adjudication, history, queue
from curation.kinds import encoded, kind_of, statements_for
from curation.models import Judgement
from curation.views.review import details_in
from kg.graph import store
from kg.models import SemanticType
from kg.views import inputs
from termloom.accounts.access import Request, role_required
from termloom.accounts.models import Role

SHOWN_JUDGEMENTS = 20


@never_cache
@role_required(Role.CURATOR)
def disputes(request: Request) -> HttpResponse:
    context: dict[str, object] = {}
    with store.graph_lock() as version:
        waiting = adjudication.one_for_each_dispute()
        if waiting and version:
            place = inputs.number(request.GET, "at") % len(waiting)
            dispute = adjudication.describe(version, Judgement.objects.get(pk=waiting[place]))
            subject = dispute.judgement.subject
            sides, obstacles = (
                history.lines(Judgement.objects.filter(pk__in=ids), request.user, SHOWN_JUDGEMENTS)
                for ids in (dispute.sides, dispute.obstacles)
            )
            context = {
                "dispute": dispute,
                "place": place + 1,
                "count": len(waiting),
                "sides": sides,
                "obstacles": obstacles,
                "may_rule": dispute.may_be_ruled_by(request.user),
            }
            if subject:
                kind, item = kind_of(subject), next(iter(queue.find(version, [subject])), None)
                context["card"] = kind.build_card(request.user, version, subject, item)
                context |= {"kind": kind, "types": SemanticType.objects.all()}
    return render(request, "curation/disputes.html", context)


@require_POST
def rule(request: Request, pk: int) -> HttpResponse:
    answer, comment = (inputs.text(request.POST, name) for name in ("verdict", "comment"))
    judgement = get_object_or_404(Judgement, pk=pk)
    answer = encoded(judgement.subject, answer, details_in(request.POST))
    adjudication.rule(request.user, judgement, answer, statements_for, comment)
    messages.success(request, _("Ruling saved."))
    return redirect(reverse("disputes", query=request.GET))
