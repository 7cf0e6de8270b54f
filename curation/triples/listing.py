"""A concept's relations as they read from that concept."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from curation import is_a, relations
from curation.relations import Edge
from curation.triples import evidence
from kg import database
from kg.graph import lookup
from kg.models import ConceptState, PredictedTriple, RelationType, Source
from termloom.accounts.models import User


class Group(NamedTuple):
    wording: str
    edges: list[Edge]  # the surest first

    @property
    def is_cut_short(self) -> bool:
        return any(edge.is_one_of_many for edge in self.edges)


class Line(NamedTuple):
    edge: Edge
    relation: RelationType
    wording: str
    other: ConceptState
    sources: list[Source]
    passages: list[evidence.Passage]  # the model's best one


def _types() -> dict[str, RelationType]:
    return {each.name: each for each in RelationType.objects.all()}


def _wording(edge: Edge, relation: RelationType, concept: int) -> str:
    return relation.name if edge.head == concept else relation.reverse


def groups_of(version: int, concept: int, most: int | None = None) -> list[Group]:
    """With `most`, a large group is cut short, so that the time does not grow with it."""
    types = _types()
    edges = (
        relations.some_edges_of(version, concept, most)
        if most
        else relations.edges_of(version, [concept])
    )
    found = {w: list[Edge]() for each in types.values() for w in (each.name, each.reverse)}
    for edge in sorted(edges, key=lambda edge: edge.rank):
        found[_wording(edge, types[edge.relation], concept)].append(edge)
    return [Group(wording, edges) for wording, edges in found.items() if edges]


def in_turns(groups: Sequence[Group]) -> Iterator[Edge]:
    """So that the first few show every relation."""
    return (edge for turn in zip_longest(*(g.edges for g in groups)) for edge in turn if edge)


def lines(user: User | None, version: int, concept: int, edges: Sequence[Edge]) -> list[Line]:
    """With a user, each has the sentence that they may see."""
    types, states = _types(), lookup.states_of(version, [e.other_than(concept) for e in edges])
    sources = Source.objects.in_bulk({pk for edge in edges for pk in edge.imports})
    rows = PredictedTriple.objects.filter(
        pk__in=[pk for e in edges if user for pk in e.predictions]
    )
    read = dict(rows.values_list("pk", "evidence"))
    places = {
        e.triple: [p for pk in sorted(e.predictions) for p in read.get(pk, ())] for e in edges
    }
    best = evidence.best_passages(user, places, 1)
    return [
        Line(
            edge,
            types[edge.relation],
            _wording(edge, types[edge.relation], concept),
            states[edge.other_than(concept)],
            [sources[pk] for pk in sorted(edge.imports)],
            best[edge.triple],
        )
        for edge in edges
    ]


def _named(version: int, cycles: Sequence[Sequence[int]]) -> list[list[ConceptState]]:
    states: dict[int, ConceptState] = {}
    for chunk in database.chunks(concept for cycle in cycles for concept in cycle):
        states |= lookup.states_of(version, chunk)
    return [[states[concept] for concept in cycle] for cycle in cycles]


def cycle_through(version: int, concept: int) -> list[ConceptState]:
    """The concepts that it lies both under and over by is-a, itself among them; or none."""
    return _named(version, [is_a.cycle_through(version, concept)])[0]


def cycles(version: int) -> list[list[ConceptState]]:
    return _named(version, is_a.cycles(version))
