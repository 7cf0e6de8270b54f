"""Concepts under one another by is-a. A concept may have several parents. No database here."""

from collections import defaultdict
from collections.abc import Iterable, Mapping


def _reach(start: int, steps: Mapping[int, list[int]]) -> list[int]:
    """Nearest first. A merge can close a cycle, so each concept is visited once."""
    found, seen = [start], {start}
    for concept in found:
        fresh = [other for other in steps.get(concept, ()) if other not in seen]
        seen.update(fresh)
        found += fresh
    return found


class Hierarchy:
    def __init__(self, relations: Iterable[tuple[int, int]]) -> None:
        """Each relation is (narrower concept, broader concept)."""
        self.parents: dict[int, list[int]] = defaultdict(list)
        self.children: dict[int, list[int]] = defaultdict(list)
        for child, parent in relations:
            self.parents[child].append(parent)
            self.children[parent].append(child)

    def branch(self, concept: int) -> list[int]:
        """The concept and all below it."""
        return _reach(concept, self.children)

    def ancestors(self, concept: int) -> list[int]:
        return _reach(concept, self.parents)[1:]

    def roots(self) -> list[int]:
        """The tops. A cycle that hangs from nothing has one of its concepts here."""
        found = [concept for concept in self.children if concept not in self.parents]
        reached = {below for root in found for below in self.branch(root)}
        for concept in sorted(self.children):
            if concept not in reached:
                found.append(concept)
                reached.update(self.branch(concept))
        return found

    def cycles(self) -> list[list[int]]:
        """Each set of concepts that all lie under one another."""
        import networkx

        links = ((child, parent) for child, own in self.parents.items() for parent in own)
        tangles = networkx.strongly_connected_components(networkx.DiGraph(links))
        return sorted(sorted(tangle) for tangle in tangles if len(tangle) > 1)
