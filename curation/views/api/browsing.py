"""A concept, a term and a document. They are here since decisions and blindness shape them."""

from functools import partial
from typing import Any

import django_filters
from django.db.models import F, QuerySet
from django.db.models.functions import Substr
from django.http import Http404
from django.shortcuts import get_object_or_404, redirect
from drf_spectacular.utils import OpenApiResponse
from rest_framework import serializers

from curation import is_a
from curation.gold import blindness
from curation.terminology.facts import facts_of, replacements
from curation.terms import overlay
from curation.verdicts import Verdict
from kg import database
from kg.graph import ledger, lookup, mentions, store
from kg.graph.members import prominence
from kg.models import Concept, Document, Dropped, Membership, Term
from kg.text.keys import term_key
from kg.views.api.shapes import Code, ConceptId, ConceptSummary, Member, Sentence
from termloom.accounts.access import Request
from termloom.api import errors
from termloom.api.filters import BooleanFilter, IntegerFilter
from termloom.api.operations import operation
from termloom.api.paging import Rows, Window

RETIRED = {
    302: OpenApiResponse(description="The id was merged into the concept at `Location`."),
    410: OpenApiResponse(errors.Problem, "None of the id's terms is in the graph any more."),
}


class ConceptMapping(serializers.Serializer):
    vocabulary = serializers.IntegerField()
    match = serializers.CharField()
    code = serializers.CharField()
    name = serializers.CharField(source="label")


class ConceptDetail(ConceptSummary):
    definition = serializers.CharField()
    replaced_by = ConceptId(allow_null=True)
    notes = serializers.ListField(child=serializers.CharField())
    mappings = ConceptMapping(many=True)
    terms = Member(many=True)
    broader = ConceptSummary(many=True)
    narrower = ConceptSummary(many=True)


class TermInGraph(serializers.Serializer):
    id = serializers.IntegerField(source="term.pk")
    text = serializers.CharField(source="term.text")
    language = serializers.CharField(source="term.language")
    sense = serializers.CharField(source="term.sense", help_text="Empty unless it is ambiguous.")
    concept = ConceptId(source="concept_id", allow_null=True)
    origin = serializers.CharField(help_text="Empty if the live version does not have the term.")
    mention_count = serializers.IntegerField(source="count")
    codes = Code(many=True)


class TermDetail(TermInGraph):
    type_votes = serializers.DictField(child=serializers.IntegerField())
    listed_types = serializers.DictField(child=serializers.IntegerField())
    dropped_as = serializers.CharField(allow_null=True, help_text="The rule that dropped it.")
    other_senses = TermInGraph(many=True)


class TermFilter(django_filters.FilterSet):
    text = django_filters.CharFilter(method="spelled", help_text="Any spelling of the whole term.")
    language = django_filters.CharFilter("term__language")
    origin = django_filters.ChoiceFilter(choices=Membership.Origin.choices)
    min_mentions = IntegerFilter("count", "gte")
    has_no_concept = BooleanFilter("concept", "isnull", help_text="Rejected or ambiguous.")

    def spelled(self, members: QuerySet[Any], name: str, value: str) -> QuerySet[Any]:
        return members.filter(term__in=Term.objects.filter(key=term_key(value)))


class DocumentSummary(serializers.ModelSerializer):
    title = serializers.CharField(source="heading")

    class Meta:
        model = Document
        fields = ["id", "identifier", "title", "language", "side"]


class Mention(serializers.Serializer):
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    text = serializers.CharField()
    term = serializers.IntegerField()
    concept = ConceptId(allow_null=True)
    origin = serializers.CharField()


class DocumentDetail(DocumentSummary):
    corpora = serializers.ListField(child=serializers.IntegerField())
    mentions = Mention(many=True, allow_null=True, help_text="Null while you have yet to rate it.")

    class Meta(DocumentSummary.Meta):
        fields = [*DocumentSummary.Meta.fields, "text", "corpora", "mentions"]


class DocumentFilter(django_filters.FilterSet):
    corpus = IntegerFilter(method="in_corpus")
    identifier = django_filters.CharFilter()
    language = django_filters.CharFilter()
    side = django_filters.ChoiceFilter(choices=Document.Side.choices)

    def in_corpus(self, documents: Any, name: str, value: int) -> QuerySet[Any]:
        return documents.listed(corpus=value)


def concept_number(curie: str) -> int:
    if (number := ledger.parse_curie(curie)) is None:
        raise Http404(f"A concept id looks like {ledger.curie(1)}.")
    return number


@operation(ConceptDetail, responses=RETIRED)
@database.snapshot()
def get_concept(request: Request, curie: str) -> Any:
    """A concept with its terms and relations."""
    number, version = concept_number(curie), store.live_version_id() or 0
    if (state := lookup.by_id(version, [curie]).get(curie)) is None:
        get_object_or_404(Concept, pk=number)
        raise errors.Gone("None of this concept's terms is in the graph any more.")
    if state.concept_id != number:
        return redirect("api:get_concept", ledger.curie(state.concept_id))
    members = store.load_members(version, concepts=[number])
    relations = is_a.links(version, [number])
    related = lookup.states_of(version, {concept for pair in relations for concept in pair})
    facts = facts_of(version, [number])[number]
    return vars(state) | {
        "definition": facts.definition,
        "replaced_by": replacements(version, [facts]).get(facts.replacement),
        "notes": [note.value["text"] for note in facts.of_kind(Verdict.NOTE)],
        "mappings": facts.mappings,
        "preferred": state.preferred,
        "terms": sorted(members.values(), key=prominence),
        "broader": [related[b] for a, b in relations if a == number],
        "narrower": [related[a] for a, b in relations if b == number],
    }


def _members(version: int) -> QuerySet[Membership]:
    return Membership.objects.filter(version=version).select_related("term")


@operation(TermInGraph, paged=True, filters=TermFilter)
def list_terms(request: Request) -> Rows:
    """List the terms of the live graph."""
    return Rows(_members(store.live_version_id() or 0), ["term_id"])


@operation(TermDetail)
@database.snapshot()
def get_term(request: Request, pk: int) -> dict[str, Any]:
    """A term, in the graph or not."""
    term, version = get_object_or_404(Term, pk=pk), store.live_version_id() or 0
    senses = list(_members(version).filter(term__in=Term.objects.filter(key=term.key)))
    own = next((member for member in senses if member.term == term), Membership())
    dropped = Dropped.objects.filter(tagging__graphversion=version, term=term)
    return vars(own) | {
        "term": term,
        "dropped_as": dropped.values_list("reason", flat=True).first(),
        "other_senses": [member for member in senses if member is not own],
    }


@operation(Sentence, paged=True)
def list_mentions(request: Request, pk: int) -> Window:
    """List a term's first sentence in each document that has it marked.

    Documents that you have yet to rate are left out, so a page may be short.
    """
    term, version = get_object_or_404(Term, pk=pk), store.live_version_id() or 0
    fetch = partial(mentions.contexts, version, term.pk)
    return Window(fetch, partial(blindness.visible_contexts, request.user))


@operation(Sentence, paged=True)
def list_sightings(request: Request, pk: int) -> Window:
    """List where a dropped or queued string is written, marked or not."""
    term, version = get_object_or_404(Term, pk=pk), store.live_version_id() or 0
    return Window(
        lambda count, skipped: mentions.sighted(version, term.pk, skipped + count)[skipped:],
        partial(blindness.visible_contexts, request.user),
    )


def _documents() -> QuerySet[Document]:
    return Document.objects.visible().annotate(heading=Substr("text", 1, F("title_length")))


@operation(DocumentSummary, paged=True, filters=DocumentFilter)
def list_documents(request: Request) -> Rows:
    """List the documents."""
    return Rows(_documents().defer("text"))


@operation(DocumentDetail)
@database.snapshot()
def get_document(request: Request, pk: int) -> dict[str, Any]:
    """A document with its mentions.

    Offsets are code points into `text`, which begins with the title. An end is exclusive.
    """
    found, version = get_object_or_404(_documents(), pk=pk), store.live_version_id() or 0
    marked = None
    if not blindness.hidden_from(request.user, [pk]):
        pieces = mentions.pieces(version, found, overlay.corrected(version, [pk])[pk])
        marked = [p._asdict() | {"end": p.start + len(p.text)} for p in pieces if p.term]
    corpora = found.listings.current().values_list("corpus", flat=True)
    return vars(found) | {"corpora": sorted(corpora), "mentions": marked}
