"""Edits made on a concept's page, and undoing any judgement."""

import hashlib

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from curation import log
from curation.models import Judgement, Status
from curation.synonyms import edits
from kg.errors import UserError
from kg.views import inputs
from kg.views.filters import concept_url
from termloom.accounts.access import Request


@require_POST
def edit(request: Request, concept: int) -> HttpResponse:
    data, user = request.POST, request.user
    terms = inputs.numbers(data.getlist("terms"))
    # A page reached by Back has a used token, and may well send another edit.
    token = hashlib.sha1(data.urlencode().encode()).hexdigest() if data.get("token") else ""
    match inputs.text(data, "action"):
        case "merge":
            judgement = edits.merge(user, concept, inputs.number(data, "target"), token)
        case "move":
            judgement = edits.move(user, concept, terms, inputs.number(data, "target"), token)
        case "split":
            judgement = edits.split(user, concept, terms, token)
        case "reject":
            judgement = edits.reject(user, concept, terms, token)
        case "prefer":
            judgement = edits.prefer(user, concept, terms, token)
        case "add":
            judgement = edits.add_term(user, concept, inputs.text(data, "text"), token)
        case "retype":
            judgement = edits.set_types(user, concept, data.getlist("types"), token)
        case _:
            raise UserError("That is not one of the edits.")
    if judgement.decisions.filter(status=Status.DISPUTED).exists():
        messages.warning(
            request, "That contradicts another curator's decision, so it waits for an adjudicator."
        )
    else:
        messages.success(request, "Saved.")
    return redirect(concept_url(concept))


@require_POST
def undo(request: Request, pk: int) -> HttpResponse:
    log.undo(request.user, get_object_or_404(Judgement, pk=pk).pk)
    messages.success(request, "Undone.")
    origin = request.headers.get("Referer", "")
    return redirect(
        origin if url_has_allowed_host_and_scheme(origin, request.get_host()) else "history"
    )
