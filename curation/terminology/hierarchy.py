"""Concepts under one another by is-a. A concept may have several parents. No database here."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

Link = tuple[int, int]  # the narrower concept, then the broader


def _reach(start: int, steps: Mapping[int, list[int]]) -> list[int]:
    """Nearest first. A merge can close a cycle, so each concept is visited once."""
    found, seen = [start], {start}
    for concept in found:
        fresh = [other for other in steps.get(concept, ()) if other not in seen]
        seen.update(fresh)
        found += fresh
    return found


class Hierarchy:
    def __init__(self, links: Iterable[Link]) -> None:
        self.parents: dict[int, list[int]] = defaultdict(list)
        self.children: dict[int, list[int]] = defaultdict(list)
        for child, parent in links:
            self.parents[child].append(parent)
            self.children[parent].append(child)

    def branch(self, concept: int) -> list[int]:
        """The concept and all below it."""
        return _reach(concept, self.children)

    def ancestors(self, concept: int) -> list[int]:
        return _reach(concept, self.parents)[1:]

    def cycle_through(self, concept: int) -> list[int]:
        """Those that it lies both under and over, itself among them; or none."""
        others = set(self.ancestors(concept)).intersection(self.branch(concept))
        return sorted([concept, *others]) if others else []


def _tangles(links: Iterable[Link]) -> tuple[Any, Any, Any]:
    """Arrays of the children and of the parents, and one that numbers each concept's tangle.

    Concepts share a tangle if they lie under one another.
    """
    import numpy
    from scipy.sparse import csgraph, csr_array

    children, parents = numpy.fromiter(chain.from_iterable(links), int).reshape(-1, 2).T
    size = max(children.max(initial=0), parents.max(initial=0)) + 1
    matrix = csr_array((numpy.ones(len(children)), (children, parents)), shape=(size, size))
    return children, parents, csgraph.connected_components(matrix, connection="strong")[1]


def _by_tangle(concepts: Any, tangle_of: Any) -> list[list[int]]:
    found = defaultdict(set)
    for concept, tangle in zip(concepts.tolist(), tangle_of[concepts].tolist(), strict=True):
        found[tangle].add(concept)
    return sorted(map(sorted, found.values()))


def tops(links: Iterable[Link]) -> list[int]:
    """A cycle that hangs from nothing has one of its concepts here."""
    import numpy

    children, parents, tangle_of = _tangles(links)
    hanging = tangle_of[children][tangle_of[children] != tangle_of[parents]]
    uppermost = parents[~numpy.isin(tangle_of[parents], hanging)]
    return [first for first, *_ in _by_tangle(uppermost, tangle_of)]


def cycles(links: Iterable[Link]) -> list[list[int]]:
    """Each set of concepts that all lie under one another."""
    children, parents, tangle_of = _tangles(links)
    return _by_tangle(children[tangle_of[children] == tangle_of[parents]], tangle_of)
