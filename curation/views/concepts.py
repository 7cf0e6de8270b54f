"""Edits made on a concept's page, and undoing any judgement."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from curation import log
from curation.mapping.answers import map_concept
from curation.models import Judgement, Status
from curation.synonyms import edits
from curation.terminology import editing
from kg.errors import UserError
from kg.graph.ledger import curie
from kg.graph.members import DEPRECATED
from kg.views import inputs
from kg.views.filters import concept_url
from kg.views.jobs import start
from mlpipeline.mapping import create_suggesting
from termloom.accounts.access import Request, role_required
from termloom.accounts.models import Role


def _chosen(target: int) -> int:
    if not target:
        raise UserError(_("Search for the other concept and choose it first."))
    return target


@require_POST
@role_required(Role.CURATOR)
def edit(request: Request, concept: int) -> HttpResponse:
    data, user = request.POST, request.user
    terms = inputs.numbers(data.getlist("terms"))
    token, text = inputs.form_token(data), inputs.text(data, "text")
    target, vocabulary = inputs.number(data, "target"), inputs.number(data, "vocabulary")
    match inputs.text(data, "action"):
        case "merge":
            judgement = edits.merge(user, concept, target, token)
        case "move":
            judgement = edits.move(user, concept, terms, target, token)
        case "split":
            judgement = edits.split(user, concept, terms, token)
        case "reject":
            judgement = edits.reject(user, concept, terms, token)
        case "prefer":
            judgement = edits.prefer(user, concept, terms, token)
        case "add":
            judgement = edits.add_term(user, concept, text, token)
        case "retype":
            judgement = edits.set_types(user, concept, data.getlist("types"), token)
        case "approved" | "deprecated" | "candidate" as status:
            judgement = editing.set_status(user, concept, status, 0, token)
        case "replace":
            judgement = editing.set_status(user, concept, DEPRECATED, _chosen(target), token)
        case "define":
            judgement = editing.define(user, concept, text, token)
        case "note":
            judgement = editing.add_note(user, concept, text, token)
        case "parent":
            judgement = editing.set_parent(user, concept, _chosen(target), token)
        case "child":
            judgement = editing.set_parent(user, _chosen(target), concept, token)
        case "unparent":
            judgement = editing.remove_parent(user, concept, target, token)
        case "map":
            match, code = inputs.text(data, "match"), inputs.text(data, "code")
            judgement = map_concept(user, concept, vocabulary, match, code, token)
        case "suggest":
            return start(create_suggesting(vocabulary, [concept], user))
        case _:
            raise UserError(_("That is not one of the edits."))
    if judgement.decisions.filter(status=Status.DISPUTED).exists():
        messages.warning(
            request,
            _("That contradicts another curator's decision, so it waits for an adjudicator."),
        )
    else:
        messages.success(request, _("Saved."))
    if "in_hierarchy" in data:
        return redirect(reverse("hierarchy", query={"concept": curie(concept)}))
    return redirect(concept_url(concept))


@require_POST
def undo(request: Request, pk: int) -> HttpResponse:
    log.undo(request.user, get_object_or_404(Judgement, pk=pk).pk)
    messages.success(request, _("Undone."))
    origin = request.headers.get("Referer", "")
    return redirect(
        origin if url_has_allowed_host_and_scheme(origin, request.get_host()) else "history"
    )
