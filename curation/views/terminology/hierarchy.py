"""The hierarchy, opened a level at a time, and creating a concept by hand."""

from collections.abc import Collection
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.vary import vary_on_headers

from curation import log
from curation.models import Status
from curation.relations import is_a_relations
from curation.terminology import editing
from curation.terminology.hierarchy import Hierarchy
from kg import database
from kg.errors import UserError
from kg.graph import lookup, store
from kg.models import SemanticType
from kg.views import inputs
from kg.views.filters import concept_url
from termloom.accounts.access import Request, role_required
from termloom.accounts.models import Role


def nodes(version: int, tree: Hierarchy, concepts: Collection[int]) -> list[dict[str, Any]]:
    """By name, each with its number of children."""
    chunks = database.chunks(concepts)
    states = [state for chunk in chunks for state in lookup.states_of(version, chunk).values()]
    return [
        {"concept": state, "children": len(tree.children.get(state.concept_id, ()))}
        for state in sorted(states, key=lambda state: state.preferred.text.casefold())
    ]


@vary_on_headers("HX-Request")
@database.snapshot()
def hierarchy(request: Request) -> HttpResponse:
    version, curie = store.live_version_id() or 0, inputs.text(request.GET, "concept")
    tree, chosen = Hierarchy(is_a_relations(version)), lookup.by_id(version, [curie]).get(curie)
    if curie and chosen is None:
        raise Http404
    concept = chosen.concept_id if chosen else 0
    context: dict[str, Any] = {
        "nodes": nodes(version, tree, tree.children.get(concept, ()) if chosen else tree.roots())
    }
    if request.htmx:
        return render(request, "terminology/_nodes.html", context)
    parents = tree.parents.get(concept, [])
    context |= {
        "chosen": chosen,
        "parents": nodes(version, tree, parents),
        "above": nodes(version, tree, set(tree.ancestors(concept)) - set(parents)),
        "token": log.new_token(),
    }
    return render(request, "terminology/hierarchy.html", context)


@role_required(Role.CURATOR)
def create(request: Request) -> HttpResponse:
    given = {name: inputs.text(request.POST, name) for name in ("text", "type_name", "definition")}
    problem = None
    if request.method == "POST":
        try:
            made = editing.create_concept(
                request.user, **given, token=inputs.form_token(request.POST)
            )
        except UserError as error:
            problem = error
        else:
            decision = made.decisions.earliest("pk")
            if decision.status == Status.DISPUTED:
                messages.warning(
                    request, _("A curator rejected it, so it waits for an adjudicator.")
                )
                return redirect("disputes")
            member = store.load_members(store.live_version_id() or 0, terms=[decision.left_id])
            concept = member[decision.left_id].concept
            return redirect(concept_url(concept) if concept else "history")
    context = given | {"types": SemanticType.objects.all(), "token": log.new_token()}
    page = "terminology/create.html"
    return render(request, page, context | {"problem": problem}, status=400 if problem else 200)
