"""The ledger of concept ids: minting, retiring, writing and following them."""

import json
import re
from collections.abc import Collection, Sequence

from django.conf import settings

from kg import database
from kg.graph.identity import Holdings, holdings, inherit_ids
from kg.models import Concept, FormerTerm, Graph

_FOUNDERS = "SELECT id, founders FROM kg_concept WHERE id IN :ids"


def curie(concept: int) -> str:
    return f"{settings.TERMLOOM_ID_PREFIX}:{concept:07d}"


def parse_curie(text: str) -> int | None:
    match = re.fullmatch(rf"(?i:{re.escape(settings.TERMLOOM_ID_PREFIX)}):([0-9]{{1,15}})", text)
    return int(match[1]) if match else None


def assign_ids(groups: Sequence[Collection[int]], current: Holdings, former: Holdings) -> list[int]:
    """Give each group its id, and remember the terms of the current ids that get none."""
    founders = {
        concept: json.loads(terms)
        for chunk in database.chunks({*current, *former})
        for concept, terms in database.select(_FOUNDERS, ids=chunk)
    }
    inherited = inherit_ids(groups, current, former, founders)
    fresh = iter(_mint([group for group, old in zip(groups, inherited, strict=True) if not old]))
    ids = [concept or next(fresh) for concept in inherited]
    _retire({concept: current[concept] for concept in current.keys() - set(ids)})
    return ids


def retire_missing(leaving: int, arriving: int) -> None:
    """Make the ids redirect that one version has and the version that replaces it lacks."""
    rows = database.select(
        """SELECT m.term_id, m.concept_id FROM kg_conceptstate old
        JOIN kg_membership m ON m.version_id = :leaving AND m.concept_id = old.concept_id
        WHERE old.version_id = :leaving AND NOT EXISTS (SELECT 1 FROM kg_conceptstate s
            WHERE s.version_id = :arriving AND s.concept_id = old.concept_id)""",
        leaving=leaving,
        arriving=arriving,
    )
    _retire(holdings(rows))


def _retire(last_terms: Holdings) -> None:
    for retired in database.chunks(sorted(last_terms), 500):
        with database.writing():
            database.execute("DELETE FROM kg_formerterm WHERE concept_id IN :ids", ids=retired)
            rows = [(concept, term) for concept in retired for term in last_terms[concept]]
            database.insert(FormerTerm, "concept_id term_id", rows)


def _mint(groups: Sequence[Collection[int]]) -> range:
    if not (count := len(groups)):
        return range(0)
    with database.writing():
        database.execute("UPDATE kg_graph SET last_concept_id = last_concept_id + :n", n=count)
        last = Graph.objects.values_list("last_concept_id", flat=True).get()
    numbers = range(last - count + 1, last + 1)
    database.insert(Concept, "id founders", zip(numbers, map(sorted, groups), strict=True))
    return numbers


def successor(concept: int, version: int) -> int | None:
    """The concept that now has most of a retired id's terms."""
    rows = database.select(
        """SELECT m.concept_id FROM kg_formerterm f
        JOIN kg_membership m ON m.version_id = :version AND m.term_id = f.term_id
        WHERE f.concept_id = :concept AND m.concept_id IS NOT NULL
        GROUP BY m.concept_id ORDER BY COUNT(*) DESC, m.concept_id LIMIT 1""",
        version=version,
        concept=concept,
    )
    return rows[0][0] if rows else None
