"""The hierarchy, opened a level at a time, and creating a concept by hand."""

from collections.abc import Collection
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.vary import vary_on_headers

from curation import is_a, log
from curation.models import Status
from curation.relations import TAIL
from curation.terminology import editing
from kg import database
from kg.errors import UserError
from kg.graph import lookup, store
from kg.models import ConceptState, SemanticType
from kg.views import inputs
from kg.views.filters import concept_url
from termloom.accounts.access import Request, role_required
from termloom.accounts.models import Role

PAGE_NODES = 200


def _by_name(version: int, concepts: Collection[int]) -> list[int]:
    names = ConceptState.objects.filter(version=version).values_list("preferred__text", "concept")
    rows = [row for chunk in database.chunks(concepts) for row in names.filter(concept__in=chunk)]
    return [concept for _, concept in sorted((text.casefold(), pk) for text, pk in rows)]


def level(version: int, under: int, count: int, skipped: int) -> list[dict[str, Any]]:
    """A stretch of a concept's children, or for 0 of the tops, each with its number of children."""
    links = is_a.links(version, [under], [TAIL]) if under else []
    concepts = [child for child, _ in links] if under else is_a.tops(version)
    shown = _by_name(version, concepts)[skipped : skipped + count]
    states, children = lookup.states_of(version, shown), is_a.child_counts(version, shown)
    return [{"concept": states[concept], "children": children[concept]} for concept in shown]


def _named(version: int, concepts: Collection[int]) -> list[dict[str, Any]]:
    states = [
        s for chunk in database.chunks(concepts) for s in lookup.states_of(version, chunk).values()
    ]
    return [{"concept": s} for s in sorted(states, key=lambda s: s.preferred.text.casefold())]


@vary_on_headers("HX-Request")
@database.snapshot()
def hierarchy(request: Request) -> HttpResponse:
    version, curie = store.live_version_id() or 0, inputs.text(request.GET, "concept")
    chosen = lookup.by_id(version, [curie]).get(curie)
    if curie and chosen is None:
        raise Http404
    concept, offset = chosen.concept_id if chosen else 0, inputs.number(request.GET, "from")
    nodes = level(version, concept, PAGE_NODES + 1, offset)
    context: dict[str, Any] = {
        "nodes": nodes[:PAGE_NODES],
        "next": offset + PAGE_NODES if nodes[PAGE_NODES:] else None,
    }
    if request.htmx:
        return render(request, "terminology/_nodes.html", context)
    tree = is_a.above(version, concept)
    parents = tree.parents.get(concept, [])
    context |= {
        "chosen": chosen,
        "parents": _named(version, parents),
        "above": _named(version, set(tree.ancestors(concept)) - set(parents)),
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
