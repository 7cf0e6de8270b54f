"""The graph's relations: imported and predicted triples, with the decisions laid over them.

Triples name terms. They are read as relations between the concepts that hold those terms now, so
a merge or a split needs no write here.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from curation.regrouping import statements
from curation.verdicts import RELATING, Statement, Triple, Verdict
from kg import database
from kg.graph import store
from kg.models import RelationType
from kg.relations.scheme import IS_A

CONCEPTS_PER_QUERY = 2000
HEAD, TAIL = "head", "tail"

# CROSS JOIN keeps SQLite to this order, in which every step has an index.
_IMPORTED = """SELECT own.concept_id, t.relation_id, other.concept_id, i.source_id
    FROM kg_membership own CROSS JOIN kg_matchedend a CROSS JOIN kg_importedtriple t
    CROSS JOIN kg_import i CROSS JOIN kg_source s CROSS JOIN kg_matchedend b
    CROSS JOIN kg_membership other
    WHERE a.version_id = :version AND a.term_id = own.term_id AND t.{0}_id = a.end_id
    AND i.id = t.added_by_id AND i.finished AND s.id = i.source_id AND NOT s.withdrawn
    AND b.version_id = :version AND b.end_id = t.{1}_id AND other.term_id = b.term_id"""
_PREDICTED = """SELECT own.concept_id, t.relation_id, other.concept_id, t.chance, t.sentences, t.id
    FROM kg_membership own CROSS JOIN kg_predictedtriple t CROSS JOIN kg_membership other
    WHERE t.version_id = :version AND t.{0}_id = own.term_id AND t.is_asserted
    AND other.term_id = t.{1}_id"""
_BETWEEN_CONCEPTS = """ AND own.version_id = :version AND own.concept_id IN :concepts
    AND other.version_id = :version AND other.concept_id <> own.concept_id
    AND t.relation_id IN :relations"""
_DECIDED = """d.status = 'standing' AND d.verdict IN :verdicts AND d.id IN (
    SELECT x.id FROM kg_membership m CROSS JOIN curation_decision x
    WHERE m.version_id = :version AND m.concept_id IN :concepts AND x.left_id = m.term_id
    UNION ALL SELECT x.id FROM kg_membership m CROSS JOIN curation_decision x
    WHERE m.version_id = :version AND m.concept_id IN :concepts AND x.right_id = m.term_id)"""


class Origin(StrEnum):
    """Each outranks those after it."""

    CURATED = "curated"
    IMPORTED = "imported"
    PREDICTED = "predicted"


@dataclass(slots=True)
class Edge:
    """A symmetric one has the lower concept as its head."""

    head: int
    relation: str
    tail: int
    imports: set[int] = field(default_factory=set)  # the sources that have it
    chance: float | None = None  # of its best sentence, if the model asserts it
    sentences: int = 0
    decisions: list[Statement] = field(default_factory=list)

    @property
    def triple(self) -> Triple:
        return self.head, self.relation, self.tail

    @property
    def holds(self) -> bool:
        """A merge can bring opposite decisions together, and then the later one counts."""
        return not (self.decisions and self.decisions[-1].denies)

    @property
    def source(self) -> Origin:
        if self.decisions:
            return Origin.CURATED
        return Origin.IMPORTED if self.imports else Origin.PREDICTED

    @property
    def rank(self) -> tuple[int, float, Triple]:
        return list(Origin).index(self.source), -(self.chance or 0), self.triple

    def other_than(self, concept: int) -> int:
        return self.tail if self.head == concept else self.head


def stating_triple(head: int, relation: RelationType, tail: int, holds: bool) -> Statement:
    value = {"relation": relation.name, "id": relation.pk, "symmetric": relation.is_symmetric}
    return Statement(Verdict.RELATED if holds else Verdict.UNRELATED, head, tail, value)


def _stated(
    version: int, concepts: Collection[int], ends: Collection[str], relation: str
) -> dict[Triple, Edge]:
    """Denied ones too."""
    types = {t.pk: t for t in RelationType.objects.all() if relation in ("", t.name)}
    found: dict[Triple, Edge] = {}

    def edge(own: int, kind: RelationType, other: int, end: str) -> Edge:
        is_head = own < other if kind.is_symmetric else end == HEAD
        triple = (own, kind.name, other) if is_head else (other, kind.name, own)
        return found.setdefault(triple, Edge(*triple))

    asked = {"version": version, "concepts": set(concepts)}
    predictions = set()
    for end, opposite in ((HEAD, TAIL), (TAIL, HEAD)):
        if wanted := [pk for pk, kind in types.items() if end in ends or kind.is_symmetric]:
            imported, predicted = (
                database.select(
                    sql.format(end, opposite) + _BETWEEN_CONCEPTS, relations=wanted, **asked
                )
                for sql in (_IMPORTED, _PREDICTED)
            )
            for own, pk, other, source in imported:
                edge(own, types[pk], other, end).imports.add(source)
            for own, pk, other, chance, sentences, row in predicted:
                if row not in predictions:  # A row is met twice if both its ends are asked for.
                    predictions.add(row)
                    each = edge(own, types[pk], other, end)
                    each.chance = max(each.chance or 0, chance)
                    each.sentences += sentences
    decided = statements(_DECIDED, verdicts=[verdict.value for verdict in RELATING], **asked)
    for chunk in database.chunks(decided, 1000):
        members = store.load_members(version, terms={term for s in chunk for term in s.terms})
        concept_of = {term: member.concept for term, member in members.items()}
        for s in chunk:
            if (triple := s.triple(concept_of.get)) and relation in ("", triple[1]):
                found.setdefault(triple, Edge(*triple)).decisions.append(s)
    return found


def edges_of(
    version: int,
    concepts: Collection[int],
    ends: Collection[str] = (HEAD, TAIL),
    relation: str = "",
) -> list[Edge]:
    """Those that have one of the concepts at one of these ends. Every query uses an index."""
    found: dict[Triple, Edge] = {}
    for chunk in map(set, database.chunks(concepts, CONCEPTS_PER_QUERY)):
        for triple, edge in _stated(version, chunk, ends, relation).items():
            if edge.holds and any(getattr(edge, end) in chunk for end in ends):
                found[triple] = edge
    return [found[triple] for triple in sorted(found)]


def edge_between(
    version: int, head: int, relation: str, tail: int, *, even_if_denied: bool = False
) -> Edge | None:
    found = _stated(version, [head], [HEAD], relation)
    edge = found.get((head, relation, tail))
    if RelationType.objects.filter(name=relation, reverse=relation).exists():
        edge = edge or found.get((tail, relation, head))
    return edge if edge and (edge.holds or even_if_denied) else None


def all_edges(version: int, relation: str = "") -> Iterator[Edge]:
    [(last,)] = database.select("SELECT last_concept_id FROM kg_graph")
    for chunk in database.chunks(range(1, last + 1), CONCEPTS_PER_QUERY):
        yield from edges_of(version, chunk, [HEAD], relation)


def is_a_relations(
    version: int, concepts: Collection[int] | None = None, *, predicted: bool = False
) -> list[tuple[int, int]]:
    """(narrower concept, broader concept). A prediction joins the hierarchy when confirmed."""
    edges = (
        all_edges(version, IS_A) if concepts is None else edges_of(version, concepts, relation=IS_A)
    )
    return [(e.head, e.tail) for e in edges if predicted or e.source != Origin.PREDICTED]


def _walk(
    version: int, concept: int, end: str, *, levels: int = -1, predicted: bool = False
) -> list[tuple[int, int]]:
    """The is-a relations that lead on from a concept: up from its head end, down from its tail."""
    found, seen, level = [], {concept}, {concept}
    while level and levels:
        edges = edges_of(version, level, [end], IS_A)
        steps = [(e.head, e.tail) for e in edges if predicted or e.source != Origin.PREDICTED]
        found += steps
        level = {each for step in steps for each in step} - seen
        seen, levels = seen | level, levels - 1
    return found


def branch(version: int, concept: int) -> set[int]:
    """The concept and all below it."""
    return {concept, *(child for child, _ in _walk(version, concept, TAIL))}


def is_a_around(version: int, concept: int) -> set[tuple[int, int]]:
    """All above a concept, and two levels below it."""
    return {*_walk(version, concept, HEAD), *_walk(version, concept, TAIL, levels=2)}


def is_a_above(version: int, concept: int) -> list[tuple[int, int]]:
    """With the predicted ones. It holds any cycle that the concept lies on."""
    return _walk(version, concept, HEAD, predicted=True)
