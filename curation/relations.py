"""The graph's relations: imported and predicted triples, with the decisions laid over them.

Triples name terms. They are read as relations between the concepts that hold those terms now, so
a merge or a split needs no write here.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from typing import Any, NamedTuple

from curation.regrouping import statements
from curation.verdicts import RELATING, Statement, Triple, Verdict
from kg import database
from kg.graph import store
from kg.models import RelationType

CONCEPTS_PER_QUERY = 2000
HEAD, TAIL = "head", "tail"
_SIDES = {HEAD: (HEAD, TAIL), TAIL: (TAIL, HEAD)}

# CROSS JOIN keeps SQLite to this order, in which every step has an index.
_IMPORTED = """kg_importedtriple t CROSS JOIN kg_import i CROSS JOIN kg_source s
    CROSS JOIN kg_matchedend b CROSS JOIN kg_membership other
    WHERE i.id = t.added_by_id AND i.finished AND s.id = i.source_id AND NOT s.withdrawn
    AND b.version_id = :version AND b.end_id = t.{1}_id
    AND other.version_id = :version AND other.term_id = b.term_id"""
_OWN = "own.version_id = :version AND own.concept_id IN :concepts"
_MATCHED = f"{_OWN} AND a.version_id = :version AND a.term_id = own.term_id"
_ALL_IMPORTED = f"""SELECT own.concept_id, t.relation_id, other.concept_id, i.source_id
    FROM kg_membership own CROSS JOIN kg_matchedend a CROSS JOIN {_IMPORTED} AND {_MATCHED}
    AND t.{{0}}_id = a.end_id AND t.relation_id IN :relations
    AND other.concept_id <> own.concept_id"""
_ALL_PREDICTED = f"""SELECT own.concept_id, t.relation_id, other.concept_id, t.chance, t.sentences,
    t.id FROM kg_membership own CROSS JOIN kg_predictedtriple t CROSS JOIN kg_membership other
    WHERE {_OWN} AND t.version_id = :version AND t.{{0}}_id = own.term_id AND t.is_asserted
    AND t.relation_id IN :relations AND other.version_id = :version
    AND other.term_id = t.{{1}}_id AND other.concept_id <> own.concept_id"""
_OWN_ENDS = f"SELECT a.end_id FROM kg_membership own CROSS JOIN kg_matchedend a WHERE {_MATCHED}"
_SOME_IMPORTED = f"""SELECT :concept, t.relation_id, other.concept_id, i.source_id FROM {_IMPORTED}
    AND t.{{0}}_id IN :ends AND t.relation_id = :each AND other.concept_id <> :concept
    LIMIT :most"""
_SUREST_PREDICTED = """SELECT t.concept_id, t.relation_id, other.concept_id, t.chance, t.sentences,
    t.id, t.total FROM (SELECT own.concept_id, p.relation_id, p.{1}_id, p.chance, p.sentences, p.id,
        ROW_NUMBER() OVER (PARTITION BY p.relation_id ORDER BY p.chance DESC, p.id) AS place,
        COUNT(*) OVER (PARTITION BY p.relation_id) AS total
        FROM kg_membership own CROSS JOIN kg_predictedtriple p
        WHERE own.version_id = :version AND own.concept_id IN :concepts
        AND p.version_id = :version AND p.{0}_id = own.term_id AND p.is_asserted) t
    CROSS JOIN kg_membership other WHERE t.place <= :most AND other.version_id = :version
    AND other.term_id = t.{1}_id AND other.concept_id <> t.concept_id"""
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


_PRECEDENCE = {origin: place for place, origin in enumerate(Origin)}


@dataclass(slots=True)
class Edge:
    """A symmetric one has the lower concept as its head."""

    head: int
    relation: str
    tail: int
    imports: set[int] = field(default_factory=set)  # the sources that have it
    chance: float | None = None  # of its best sentence, if the model asserts it
    sentences: int = 0
    predictions: set[int] = field(default_factory=set)  # the rows that assert it
    decisions: list[Statement] = field(default_factory=list)
    is_one_of_many: bool = False  # others of its relation were left unread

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
        return _PRECEDENCE[self.source], -(self.chance or 0), self.triple

    def other_than(self, concept: int) -> int:
        return self.tail if self.head == concept else self.head


def stating_triple(head: int, relation: RelationType, tail: int, holds: bool) -> Statement:
    value = {"relation": relation.name, "id": relation.pk, "symmetric": relation.is_symmetric}
    return Statement(Verdict.RELATED if holds else Verdict.UNRELATED, head, tail, value)


def decided_triples(version: int, said: Iterable[Statement]) -> Iterator[tuple[Triple, Statement]]:
    """Each with the triple that it is about, between concepts."""
    for chunk in database.chunks(said, 1000):
        members = store.load_members(version, terms={term for s in chunk for term in s.terms})
        concept_of = {term: member.concept for term, member in members.items()}
        yield from ((triple, s) for s in chunk if (triple := s.triple(concept_of.get)))


class _Rows(NamedTuple):
    imported: list[Any]
    predicted: list[Any]
    crowded: set[int]  # the relations that have more


def _all_rows(end: str, relations: list[int], **asked: Any) -> _Rows:
    imported, predicted = (
        database.select(sql.format(*_SIDES[end]), relations=relations, **asked)
        for sql in (_ALL_IMPORTED, _ALL_PREDICTED)
    )
    return _Rows(imported, predicted, set())


def _some_rows(end: str, relations: list[int], *, most: int, **asked: Any) -> _Rows:
    some = _SOME_IMPORTED.format(*_SIDES[end])
    imported = database.select_for_each(relations, some, most=most + 1, **asked)
    surest = database.select(_SUREST_PREDICTED.format(*_SIDES[end]), most=most, **asked)
    totals = [*Counter(row[1] for row in imported).items(), *((row[1], row[-1]) for row in surest)]
    return _Rows(imported, [row[:-1] for row in surest], {pk for pk, n in totals if n > most})


def _stated(
    version: int,
    concepts: Collection[int],
    ends: Collection[str],
    relation: str,
    read: Callable[..., _Rows] = _all_rows,
) -> dict[Triple, Edge]:
    """Denied ones too."""
    types = {t.pk: t for t in RelationType.objects.all() if relation in ("", t.name)}
    found: dict[Triple, Edge] = {}

    def edge(own: int, pk: int, other: int, end: str, crowded: set[int]) -> Edge:
        is_head = own < other if types[pk].is_symmetric else end == HEAD
        triple = (own, types[pk].name, other) if is_head else (other, types[pk].name, own)
        each = found.get(triple) or found.setdefault(triple, Edge(*triple))
        each.is_one_of_many |= pk in crowded
        return each

    asked = {"version": version, "concepts": set(concepts)}
    for end in (HEAD, TAIL):
        if wanted := [pk for pk, kind in types.items() if end in ends or kind.is_symmetric]:
            imported, predicted, crowded = read(end, wanted, **asked)
            for own, pk, other, source in imported:
                edge(own, pk, other, end, crowded).imports.add(source)
            for own, pk, other, chance, sentences, row in predicted:
                each = edge(own, pk, other, end, crowded)
                # A row is met twice if both its ends are asked for.
                if row not in each.predictions:
                    each.predictions.add(row)
                    each.chance = max(each.chance or 0, chance)
                    each.sentences += sentences
    decided = statements(_DECIDED, verdicts=[verdict.value for verdict in RELATING], **asked)
    for triple, statement in decided_triples(version, decided):
        if relation in ("", triple[1]):
            found.setdefault(triple, Edge(*triple)).decisions.append(statement)
    return found


def some_edges_of(version: int, concept: int, most: int) -> list[Edge]:
    """For each relation and direction: all curated ones, and `most` of each other origin."""
    ends = [pk for (pk,) in database.select(_OWN_ENDS, version=version, concepts=[concept])]
    read = partial(_some_rows, concept=concept, ends=ends, most=most)
    found = _stated(version, [concept], (HEAD, TAIL), "", read).values()
    return [edge for edge in found if edge.holds]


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
