"""The graph as a whole, and finding concepts in it."""

from typing import Any

from rest_framework import serializers

from kg import database
from kg.graph import lookup, search, store
from kg.graph.census import Census, census
from kg.views.api.shapes import ConceptSummary, Member
from termloom.accounts.access import Request
from termloom.api import inputs
from termloom.api.operations import operation

MAX_LOOKUPS = 1000
MAX_HITS = 100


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
