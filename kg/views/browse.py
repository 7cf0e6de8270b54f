"""Search, and the pages of a concept and a term."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.vary import vary_on_headers

from curation import history, log
from curation.gold.blindness import visible_contexts
from curation.regrouping import load_component
from curation.terminology.facts import Facts, facts_in
from curation.views.terminology.facts import said_of
from kg import database
from kg.graph import ledger, mentions, search, store
from kg.graph.members import prominence
from kg.models import Concept, ConceptState, Dropped, Membership, SemanticType, Term
from kg.views import inputs
from kg.views.filters import concept_url
from kg.views.relations import summary_of
from mlpipeline import provenance
from termloom.accounts.access import Request

HITS = 50
CHOICES = 8
CONTEXTS = 20
HISTORY_LINES = 50
# What a concept's page shows until it is asked for the whole.
FIRST_TERMS, FIRST_HISTORY_LINES = 50, 15
TERMS_WITH_CONTEXTS = 4


@vary_on_headers("HX-Request")
def concepts(request: Request) -> HttpResponse:
    query, version = inputs.text(request.GET, "q"), store.live_version_id()
    choosing = bool(request.htmx) and request.htmx.target == "targets"
    hits = search.search(version, query, CHOICES if choosing else HITS) if version else []
    context = {"query": query, "hits": hits, "has_graph": bool(version), "limit": HITS}
    if choosing:
        return render(request, "kg/_targets.html", context)
    return render(request, "kg/_hits.html" if request.htmx else "kg/concepts.html", context)


@database.snapshot()
def concept(request: Request, curie: str) -> HttpResponse:
    number, version = ledger.parse_curie(curie), store.live_version_id()
    if number is None or version is None:
        raise Http404
    states = ConceptState.objects.filter(version=version).select_related("preferred")
    state = states.filter(concept=number).first()
    if state is None:
        if heir := ledger.successor(number, version):
            return redirect(concept_url(heir))
        former = get_object_or_404(Concept, pk=number).formerterm_set.select_related("term")
        return render(request, "kg/retired.html", {"number": number, "former": former}, status=410)
    members = sorted(store.load_members(version, concepts=[number]).values(), key=prominence)
    terms = {member.term for member in members}
    component = load_component(version, terms)
    rejected = {term for term, member in component.members.items() if not member.concept}
    judgements = history.about(request.user, terms | rejected)
    is_whole = "whole" in request.GET
    lines = history.lines(
        judgements, request.user, HISTORY_LINES if is_whole else FIRST_HISTORY_LINES + 1
    )
    mentioned = [member for member in members if member.count][:TERMS_WITH_CONTEXTS]
    contexts = [c for member in mentioned for c in mentions.contexts(version, member.term, 2)]
    context = {
        "state": state,
        "members": members if is_whole else members[:FIRST_TERMS],
        "has_more_terms": not is_whole and len(members) > FIRST_TERMS,
        "codes": sorted({tuple(code) for member in members for code in member.codes}),
        "contexts": visible_contexts(request.user, contexts),
        "lines": lines if is_whole else lines[:FIRST_HISTORY_LINES],
        "has_more_lines": not is_whole and len(lines) > FIRST_HISTORY_LINES,
        "types": SemanticType.objects.filter(broader=None),
        "token": log.new_token(),
    }
    context |= summary_of(request.user, version, number)
    context |= said_of(version, facts_in(component).get(number, Facts()), terms)
    return render(request, "kg/concept.html", context)


@database.snapshot()
def term(request: Request, pk: int) -> HttpResponse:
    found, version = get_object_or_404(Term, pk=pk), store.live_version_id() or 0
    member = (
        Membership.objects.filter(version=version, term=found)
        .select_related("version__job", "term")
        .first()
    )
    offset = inputs.number(request.GET, "from")
    contexts = mentions.contexts(version, pk, CONTEXTS + 1, offset)
    if not contexts and not offset:
        contexts = mentions.sighted(version, pk, CONTEXTS)
    states = ConceptState.objects.filter(version=version).select_related("preferred")
    context = {
        "term": found,
        "member": member,
        "trail": member and provenance.of_term(member),
        "dropped": Dropped.objects.filter(tagging__graphversion=version, term=found).first(),
        "state": states.filter(concept=member.concept_id).first() if member else None,
        "senses": Membership.objects.filter(
            version=version, term__in=Term.objects.filter(key=found.key)
        )
        .exclude(term=found)
        .select_related("term"),
        "contexts": visible_contexts(request.user, contexts[:CONTEXTS]),
        "next": offset + CONTEXTS if contexts[CONTEXTS:] else None,
        "lines": history.lines(history.about(request.user, [pk]), request.user, HISTORY_LINES),
    }
    return render(request, "kg/term.html", context)
