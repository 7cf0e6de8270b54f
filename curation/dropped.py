"""The predicted strings that cleaning kept out of a version."""

from typing import Any

from django.db.models import Count, Exists, OuterRef, QuerySet, Subquery

from kg.models import Dropped, GraphVersion, Membership
from kg.text.keys import term_key

ORDER = ("-predictions", "term_id")


def dropped_from(version: int, reason: str = "", query: str = "") -> QuerySet[Dropped]:
    """The most often predicted first, each with `is_restored`."""
    # With a join in its place, PostgreSQL would sort them all.
    tagging = Subquery(GraphVersion.objects.filter(pk=version).values("tagging")[:1])
    chosen = Dropped.objects.filter(tagging=tagging)
    if reason:
        chosen = chosen.filter(reason=reason)
    if query:
        chosen = chosen.filter(term__key__icontains=term_key(query))
    members = Membership.objects.filter(version=version, term=OuterRef("term"))
    restored = Exists(members.exclude(concept=None))
    return chosen.annotate(is_restored=restored).select_related("term").order_by(*ORDER)


def reasons(version: int) -> QuerySet[Dropped, Any]:
    """Each reason with its number of strings."""
    every = Dropped.objects.filter(tagging__graphversion=version)
    return every.values_list("reason").annotate(n=Count("pk")).order_by("-n")
