"""The hierarchy that the is-a relations make. A prediction joins it when it is confirmed."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain
from typing import Any

from django.core.cache import cache

from curation import log
from curation.regrouping import statements
from curation.relations import HEAD, TAIL, Origin, decided_triples, edges_of
from curation.terminology import hierarchy
from curation.terminology.hierarchy import Hierarchy, Link
from curation.verdicts import RELATING
from kg import database
from kg.models import Import
from kg.relations.scheme import IS_A, IS_A_ID

# A concept's own page looks no further for a cycle. The page of all cycles does.
MOST_ANCESTORS = 1000
KEPT_SECONDS = 3600

# These may give too many: also by rejected triples, and by those of withdrawn sources.
_POSSIBLY_BROADER_TERMS = f"""SELECT b.term_id
    FROM kg_matchedend a CROSS JOIN kg_importedtriple t CROSS JOIN kg_matchedend b
    WHERE a.version_id = :version AND a.term_id = own.term_id AND t.head_id = a.end_id
    AND t.relation_id = {IS_A_ID} AND b.version_id = :version AND b.end_id = t.tail_id
    UNION ALL SELECT tail_id FROM kg_predictedtriple WHERE version_id = :version
    AND head_id = own.term_id AND relation_id = {IS_A_ID} AND is_asserted
    UNION ALL SELECT right_id FROM curation_decision WHERE left_id = own.term_id
    AND (verdict = 'narrower' OR (verdict = 'related' AND CAST(value AS TEXT) LIKE :naming_is_a))
    UNION ALL SELECT left_id FROM curation_decision WHERE right_id = own.term_id
    AND verdict = 'broader'"""
_POSSIBLY_ABOVE = """WITH RECURSIVE link(child, parent) AS (
        SELECT CAST(0 AS BIGINT), CAST(:concept AS BIGINT)
        UNION SELECT link.parent, other.concept_id
        FROM link CROSS JOIN kg_membership own CROSS JOIN kg_membership other
        WHERE own.version_id = :version AND own.concept_id = link.parent
        AND other.version_id = :version AND other.term_id {}
        AND other.concept_id <> own.concept_id)
    SELECT child, parent FROM link LIMIT :most"""
_ALL_LINKS = """SELECT child.concept_id, parent.concept_id
    FROM {} CROSS JOIN kg_membership child CROSS JOIN kg_membership parent
    WHERE {} AND t.relation_id = :is_a AND child.version_id = :version
    AND parent.version_id = :version AND child.concept_id <> parent.concept_id"""
_ALL_IMPORTED = _ALL_LINKS.format(
    "kg_importedtriple t CROSS JOIN kg_matchedend a CROSS JOIN kg_matchedend b",
    """t.added_by_id IN :imports AND a.version_id = :version AND a.end_id = t.head_id
    AND b.version_id = :version AND b.end_id = t.tail_id
    AND child.term_id = a.term_id AND parent.term_id = b.term_id""",
)
_ALL_PREDICTED = _ALL_LINKS.format(
    "kg_predictedtriple t",
    """t.version_id = :version AND t.is_asserted
    AND child.term_id = t.head_id AND parent.term_id = t.tail_id""",
)


def links(
    version: int, concepts: Collection[int], ends: Collection[str] = (HEAD, TAIL)
) -> list[Link]:
    edges = edges_of(version, concepts, ends, IS_A)
    return [(edge.head, edge.tail) for edge in edges if edge.source != Origin.PREDICTED]


def child_counts(version: int, concepts: Collection[int]) -> Counter[int]:
    return Counter(parent for _, parent in links(version, concepts, [TAIL]))


def branch(version: int, concept: int) -> set[int]:
    """The concept and all below it."""
    found, level = {concept}, {concept}
    while level := {child for child, _ in links(version, level, [TAIL])} - found:
        found |= level
    return found


def _possibly_above(version: int, concept: int, most: int) -> Hierarchy:
    """One query, however deep the concept lies."""
    sql = _POSSIBLY_ABOVE.format(database.among(_POSSIBLY_BROADER_TERMS))
    asked = {"version": version, "concept": concept, "most": most, "naming_is_a": f'%"{IS_A}"%'}
    return Hierarchy(link for link in database.select(sql, **asked) if link[0])


def above(version: int, concept: int) -> Hierarchy:
    possible = _possibly_above(version, concept, 2**31).ancestors(concept)
    return Hierarchy(links(version, [concept, *possible], [HEAD]))


def would_close_a_cycle(version: int, child: int, parent: int) -> bool:
    return child in (parent, *above(version, parent).ancestors(parent))


def cycle_through(version: int, concept: int) -> list[int]:
    """The concepts that it lies both under and over, itself among them. Predictions count."""
    possible = _possibly_above(version, concept, MOST_ANCESTORS).cycle_through(concept)
    edges = edges_of(version, possible, [HEAD], IS_A)
    return Hierarchy((edge.head, edge.tail) for edge in edges).cycle_through(concept)


def _all_links(version: int, imports: list[int], *queries: str) -> Iterator[Link]:
    said = statements(
        "d.status = 'standing' AND d.verdict IN :verdicts", verdicts=[v.value for v in RELATING]
    )
    holds = {
        (head, tail): not statement.denies
        for (head, relation, tail), statement in decided_triples(version, said)
        if relation == IS_A
    }
    asked = {"version": version, "imports": imports, "is_a": IS_A_ID}
    stated = chain.from_iterable(database.stream(sql, **asked) for sql in queries)
    yield from (link for link in stated if link not in holds)
    yield from (link for link in holds if holds[link])


def _of_the_whole(version: int, find: Any, *queries: str) -> Any:
    """It reads every link, so it is kept until a decision or a source changes them."""
    counted = Import.objects.filter(finished=True, source__withdrawn=False, source__kind="triples")
    imports = sorted(counted.values_list("pk", flat=True))
    key = f"{find.__name__}:{version}:{log.position()}:{hash(tuple(imports))}"
    return cache.get_or_set(key, lambda: find(_all_links(version, imports, *queries)), KEPT_SECONDS)


def tops(version: int) -> list[int]:
    return _of_the_whole(version, hierarchy.tops, _ALL_IMPORTED)


def cycles(version: int) -> list[list[int]]:
    """Predictions count."""
    return _of_the_whole(version, hierarchy.cycles, _ALL_IMPORTED, _ALL_PREDICTED)
