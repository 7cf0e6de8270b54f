"""The model's sigmoids: one for each relation, and one for its reverse unless it is symmetric."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from kg.relations.scheme import Relation

Types = tuple[str, ...]


class Output(NamedTuple):
    relation: str
    is_reversed: bool


class Outputs:
    def __init__(self, relations: Sequence[Relation]) -> None:
        self.relations = {relation.name: relation for relation in relations}
        self.each = [
            Output(relation.name, is_reversed)
            for relation in relations
            for is_reversed in (False, True)[: 2 - relation.is_symmetric]
        ]
        self.allowed = cache(self._allowed)
        self.orientation = cache(self._orientation)

    def __reduce__(self) -> tuple[type[Outputs], tuple[list[Relation]]]:
        """Its caches cannot be pickled."""
        return Outputs, (list(self.relations.values()),)

    def __len__(self) -> int:
        return len(self.each)

    def index(self, relation: str, is_reversed: bool) -> int:
        is_directed = not self.relations[relation].is_symmetric
        return self.each.index(Output(relation, is_reversed and is_directed))

    def _allowed(self, head: Types, tail: Types) -> np.ndarray:
        ends = {False: (head, tail), True: (tail, head)}
        return np.array([self.relations[name].allows(*ends[way]) for name, way in self.each], bool)

    def _orientation(self, first: Types, second: Types) -> int:
        """1 if the first is read as the head, -1 if the second, and 0 if no relation fits.

        A pair is read one way only, the way in which most relations point.
        """
        forward, backward = (
            sum(relation.allows(*ends) for relation in self.relations.values())
            for ends in ((first, second), (second, first))
        )
        return 0 if not forward + backward else 1 if forward >= backward else -1
