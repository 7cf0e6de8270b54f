"""Matches the imported triples' heads and tails with a version's terms."""

import json

from django.db.models import Exists, OuterRef, QuerySet

from kg import database
from kg.models import ImportedTriple, MatchedEnd, TripleEnd
from kg.relations.matching import Listed, Matcher


def _matches(version: int, end: str) -> Exists:
    return Exists(MatchedEnd.objects.filter(version=version, end=OuterRef(end)))


def match_ends(version: int) -> None:
    """Those that have no match yet. Call it under the lock on versions."""
    waiting = TripleEnd.objects.exclude(_matches(version, "pk")).order_by("pk")
    if not waiting.exists():
        return
    members = database.select(
        """SELECT m.term_id, t.text, t.sense, m.codes, m.is_heading FROM kg_membership m
        JOIN kg_term t ON t.id = m.term_id WHERE m.version_id = :version
        AND (m.machine_group IS NOT NULL OR m.concept_id IS NOT NULL) ORDER BY m.id""",
        version=version,
    )
    matcher = Matcher(Listed._make([*row[:3], json.loads(row[3]), row[4]]) for row in members)
    rows, after = waiting.values_list("pk", "code", "name"), 0
    while page := list(rows.filter(pk__gt=after)[: database.BATCH_ROWS]):
        after = page[-1][0]
        found = ((version, pk, matcher.match(code, name)) for pk, code, name in page)
        database.insert(MatchedEnd, "version_id end_id term_id", (row for row in found if row[2]))


def matched(version: int, triples: QuerySet[ImportedTriple]) -> QuerySet[ImportedTriple]:
    return triples.filter(_matches(version, "head"), _matches(version, "tail"))


def with_matches(version: int, triples: QuerySet[ImportedTriple]) -> QuerySet[ImportedTriple]:
    found = triples.annotate(
        head_matches=_matches(version, "head"), tail_matches=_matches(version, "tail")
    )
    return found.select_related("head", "relation", "tail")
