"""Relations: their types, one concept's, one triple with where it came from, and is-a cycles."""

from itertools import islice
from typing import Any

from django.contrib import messages
from django.db.models import Q
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from curation import history, log
from curation.gold.blindness import visible_contexts
from curation.models import Decision, Status
from curation.relations import Edge, edge_between
from curation.triples import answers, evidence, listing
from curation.verdicts import RELATING
from kg import database
from kg.errors import UserError
from kg.graph import ledger, lookup, mentions, store
from kg.models import ConceptState, RelationType
from kg.relations import editing
from kg.views import inputs
from kg.views.filters import concept_url, triple_url
from mlpipeline import provenance
from termloom.accounts.access import Request, role_required
from termloom.accounts.models import Role, User
from termloom.languages import relation_name

SHOWN_JUDGEMENTS = 20
SHOWN_PASSAGES = 20
CONTEXTS_PER_TERM = 4
PER_GROUP, PER_PAGE = 6, 50
DRAWN = 14


def state_of(version: int, curie: str) -> ConceptState:
    """A merged id gives the concept that it went into."""
    if (state := lookup.by_id(version, [curie]).get(curie)) is None:
        raise Http404("There is no such concept.")
    return state


def relation_types(request: Request) -> HttpResponse:
    if request.method == "POST":
        data = request.POST
        name, backwards = inputs.text(data, "name"), inputs.text(data, "reverse")
        backwards = name if "symmetric" in data else backwards
        ends = data.getlist("heads"), data.getlist("tails")
        saved = editing.save_relation_type(request.user, name, backwards, *ends)
        messages.success(request, _("Saved the relation “{name}”.").format(name=saved))
        return redirect("relation_types")
    types = RelationType.objects.visible()
    context = {
        "relations": types,
        "edited": types.filter(pk=inputs.number(request.GET, "edit")).first(),
        "choices": editing.end_choices(),
    }
    return render(request, "kg/relation_types.html", context)


def summary_of(user: User, version: int, concept: int) -> dict[str, Any]:
    """For a concept's page."""
    groups = listing.groups_of(version, concept)
    lines = listing.lines(user, version, concept, [e for g in groups for e in g.edges[:PER_GROUP]])
    return {
        "groups": [(g, [line for line in lines if line.wording == g.wording]) for g in groups],
        "cycle": listing.cycle_through(version, concept),
    }


@database.snapshot()
def concept_relations(request: Request, curie: str) -> HttpResponse:
    version = store.live_version_id() or 0
    state, offset = state_of(version, curie), inputs.number(request.GET, "from")
    groups, wording = listing.groups_of(version, state.concept_id), inputs.text(request.GET, "show")
    edges = [edge for group in groups if wording in ("", group.wording) for edge in group.edges]
    types = RelationType.objects.visible()
    context = {
        "state": state,
        "groups": groups,
        "wording": wording,
        "related": listing.lines(
            request.user, version, state.concept_id, edges[offset:][:PER_PAGE]
        ),
        "next": offset + PER_PAGE if edges[offset + PER_PAGE :] else None,
        "wordings": dict.fromkeys([*(t.name for t in types), *(t.reverse for t in types)]),
        "token": log.new_token(),
    }
    return render(request, "kg/concept_relations.html", context)


@database.snapshot()
def drawing(request: Request, curie: str) -> HttpResponse:
    """What the script draws around one concept."""
    version = store.live_version_id() or 0
    state = state_of(version, curie)
    groups, offset = (
        listing.groups_of(version, state.concept_id),
        inputs.number(request.GET, "from"),
    )
    edges = list(islice(listing.in_turns(groups), offset, offset + DRAWN))
    lines = listing.lines(None, version, state.concept_id, edges)
    nodes = [
        {
            "id": each.concept_id,
            "name": each.preferred.text,
            "page": concept_url(each.concept_id),
            "around": reverse("drawing", args=[ledger.curie(each.concept_id)]),
        }
        for each in (state, *(line.other for line in lines))
    ]
    links = [
        {
            "head": line.edge.head,
            "tail": line.edge.tail,
            "relation": relation_name(line.relation.name),
        }
        | {"source": line.edge.source, "symmetric": line.relation.is_symmetric}
        | {"page": triple_url(line)}
        for line in lines
    ]
    return JsonResponse(
        {"nodes": nodes, "links": links, "total": sum(len(g.edges) for g in groups)}
    )


def about_triple(user: User, head: str, pk: int, tail: str) -> dict[str, Any]:
    """Also for one that curators rejected. Call it inside a snapshot."""
    if (version := store.live_version()) is None:
        raise Http404("There is no graph yet.")
    relation = get_object_or_404(RelationType.objects.visible(), pk=pk)
    first, second = (state_of(version.pk, each) for each in (head, tail))
    ends = first.concept_id, second.concept_id
    edge = edge_between(version.pk, ends[0], relation.name, ends[1], even_if_denied=True)
    if edge is None:
        raise Http404("The graph has no such relation.")
    heads, tails = map(evidence.terms_by_concept(version.pk, ends).__getitem__, ends)
    between = Q(left__in=heads, right__in=tails) | Q(left__in=tails, right__in=heads)
    stated = Decision.objects.filter(between, verdict__in=RELATING).values("judgement")
    lines = history.lines(history.visible_to(user).filter(pk__in=stated), user, SHOWN_JUDGEMENTS)
    standing = [line.judgement for line in lines if line.status == Status.STANDING]
    trail = provenance.of_edge(version, edge)
    return {
        "head": first,
        "relation": relation,
        "tail": second,
        "edge": edge,
        "passages": evidence.passages(
            user, version.pk, heads, relation.name, tails, SHOWN_PASSAGES
        ),
        "lines": lines,
        "trail": trail or (provenance.of_judgement(standing[-1]) if standing else None),
    }


def _apart(user: User, edge: Edge, ends: list[ConceptState]) -> list[tuple[Any, Any]]:
    """Each end in sentences of its own, for a triple that no sentence has."""
    version = ends[0].version_id
    terms = edge.decisions[0].terms if edge.decisions else [end.preferred_id for end in ends]
    return [
        (member, visible_contexts(user, mentions.contexts(version, term, CONTEXTS_PER_TERM)))
        for term, member in store.load_members(version, terms=terms).items()
    ]


@database.snapshot()
def triple(request: Request, head: str, tail: str, pk: int) -> HttpResponse:
    context = about_triple(request.user, head, pk, tail)
    context["token"] = log.new_token()
    if not context["passages"]:
        context["terms"] = _apart(request.user, context["edge"], [context["head"], context["tail"]])
    return render(request, "kg/triple.html", context)


@require_POST
@role_required(Role.CURATOR)
def relate(request: Request, concept: int) -> HttpResponse:
    data = request.POST
    wording, target = inputs.text(data, "relation"), inputs.number(data, "target")
    if not target:
        raise UserError(_("Search for the other concept and choose it first."))
    said = "reject" not in data, inputs.text(data, "comment"), inputs.form_token(data)
    judgement = answers.relate(request.user, concept, wording, target, *said)
    if judgement.decisions.filter(status=Status.DISPUTED).exists():
        messages.warning(
            request,
            _("That contradicts another curator's decision, so it waits for an adjudicator."),
        )
    else:
        messages.success(request, _("Saved."))
    return redirect(concept_url(concept))


@database.snapshot()
def cycles(request: Request) -> HttpResponse:
    return render(
        request, "kg/cycles.html", {"cycles": listing.cycles(store.live_version_id() or 0)}
    )
