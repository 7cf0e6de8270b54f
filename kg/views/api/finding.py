"""The graph as a whole, and finding concepts in it."""

import json
from typing import Any

import django_filters
from django.db.models import Q, QuerySet
from rest_framework import serializers

from kg import database
from kg.graph import lookup, search, store
from kg.graph.census import Census, census
from kg.models import ConceptState
from kg.views.api.shapes import ConceptSummary, Member
from termloom.accounts.access import Request
from termloom.api import inputs
from termloom.api.filters import IntegerFilter
from termloom.api.operations import operation
from termloom.api.paging import Rows

MAX_LOOKUPS = 1000
MAX_HITS = 100
ORDERS = {"id": ["concept_id"], "mentions": ["-mention_count", "concept_id"]}


class ConceptFilter(django_filters.FilterSet):
    type = django_filters.CharFilter(method="of_type", help_text="A broad or a finer type.")
    min_terms = IntegerFilter("term_count", "gte")
    min_mentions = IntegerFilter("mention_count", "gte")

    def of_type(self, states: QuerySet[Any], name: str, value: str) -> QuerySet[Any]:
        """SQLite cannot look into a JSON list, and only its text has escapes."""
        spellings = {json.dumps(value, ensure_ascii=escaped) for escaped in (True, False)}
        tests = [(f"{f}__icontains", text) for f in ("types", "finer_types") for text in spellings]
        return states.filter(Q(*tests, _connector=Q.OR))


class ConceptOrder(serializers.Serializer):
    order = serializers.ChoiceField(list(ORDERS), default="id")


class SearchWords(serializers.Serializer):
    q = serializers.CharField(help_text="Words of a term, a concept id or a vocabulary's id.")
    limit = inputs.number(1, MAX_HITS, default=20)


class Hit(serializers.Serializer):
    concept = ConceptSummary(source="state")
    matched = serializers.CharField(help_text="The term that matched, unless it is the name.")


class Hits(serializers.Serializer):
    results = Hit(many=True)


class Lookups(inputs.Input):
    texts = serializers.ListField(
        child=serializers.CharField(allow_blank=True),
        max_length=MAX_LOOKUPS,
        help_text="Terms, concept ids or vocabularies' ids.",
    )


class Match(serializers.Serializer):
    concept = ConceptSummary(source="state")
    method = serializers.ChoiceField(list(lookup.METHODS.items()))
    term = Member(allow_null=True)


class LookedUp(serializers.Serializer):
    text = serializers.CharField()
    matches = Match(many=True)


class LookupResults(serializers.Serializer):
    results = LookedUp(many=True)


class Share(serializers.Serializer):
    name = serializers.CharField(source="label")
    amount = serializers.IntegerField()
    share = serializers.FloatField()


class Composition(serializers.Serializer):
    types = Share(many=True, help_text="Concepts by type.")
    sizes = Share(many=True, help_text="Concepts by their number of terms.")
    coverage = Share(many=True, help_text="Mentions, by how many of the top terms are taken.")


@operation(ConceptSummary, paged=True, filters=ConceptFilter, query=ConceptOrder)
def list_concepts(request: Request, order: str) -> Rows:
    """List the concepts."""
    states = ConceptState.objects.filter(version=store.live_version_id() or 0)
    return Rows(states.select_related("preferred"), ORDERS[order])


@operation(Hits, query=SearchWords)
def search_concepts(request: Request, q: str, limit: int) -> dict[str, Any]:
    """Search: exact names first, then prefixes, then terms with every word."""
    return {"results": search.search(store.live_version_id() or 0, q, limit)}


@operation(LookupResults, body=Lookups, reads_only=True)
def look_up(request: Request, texts: list[str]) -> dict[str, Any]:
    """Look up many terms or ids at once.

    Results are in the order of the texts. An ambiguous name has a match for each sense.
    """
    with database.snapshot():
        found = lookup.look_up(store.live_version_id() or 0, texts)
    return {"results": [{"text": t, "matches": m} for t, m in zip(texts, found, strict=True)]}


@operation(Composition)
def get_census(request: Request) -> Census:
    """What the graph is made of."""
    with database.snapshot():
        return census(store.live_version_id() or 0)
