"""Relations between two spans, or between two concepts over a whole document."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

from kg.text import spans
from kg.text.spans import Span

End = Span | str  # a span, or a concept's id


def _order(end: End) -> tuple[bool, End]:
    return isinstance(end, str), end


class Relation(NamedTuple):
    head: End
    tail: End
    label: str
    is_symmetric: bool = False

    @classmethod
    def from_row(cls, row: Sequence[Any]) -> Relation:
        head, tail = (end if isinstance(end, str) else Span(*end) for end in row[:2])
        return cls(head, tail, *row[2:])

    @property
    def spans(self) -> list[Span]:
        """Its ends, or none if it is between concepts."""
        return [end for end in (self.head, self.tail) if isinstance(end, Span)]

    @property
    def pair(self) -> tuple[End, End]:
        """Its ends in the order of the text, whichever way it points."""
        first, second = sorted((self.head, self.tail), key=_order)
        return first, second

    @property
    def order(self) -> tuple[Any, ...]:
        return *map(_order, self.pair), self.label, _order(self.head)

    def overlaps(self, other: Relation) -> bool:
        """Whether their ends do, whichever way they point."""
        return _fit(self, other, "any")

    def reversed(self) -> Relation:
        return self._replace(head=self.tail, tail=self.head)

    def shifted(self, distance: int) -> Relation:
        head, tail = (span.shifted(distance) for span in self.spans) if self.spans else self[:2]
        return Relation(head, tail, self.label, self.is_symmetric)


def from_rows(rows: Iterable[Sequence[Any]]) -> list[Relation]:
    return [Relation.from_row(row) for row in rows]


def in_order(relations: Iterable[Relation]) -> list[Relation]:
    return sorted(set(relations), key=lambda relation: relation.order)


def normalised(relations: Iterable[Relation], symmetric: Collection[str]) -> list[Relation]:
    """Each once. One with a `symmetric` label points forwards, so that it equals its reverse."""
    return in_order(
        Relation(*each.pair, each.label, True) if each.label in symmetric else Relation(*each[:3])
        for each in relations
    )


def _ends_fit(a: End, b: End, matching: str) -> bool:
    if a == b or isinstance(a, str) or isinstance(b, str):
        return a == b
    return a.overlaps(b) and len(spans.align([a], [b], matching)) == 1


def _fit(a: Relation, b: Relation, matching: str) -> bool:
    if matching != "any" and a.label != b.label:
        return False
    ways = (b, b.reversed()) if matching == "any" or b.is_symmetric else (b,)
    return any(
        _ends_fit(a.head, way.head, matching) and _ends_fit(a.tail, way.tail, matching)
        for way in ways
    )


def align(
    first: Collection[Relation], second: Collection[Relation], matching: str = "strict"
) -> list[tuple[Relation | None, Relation | None]]:
    """Every relation once, with its partner from the other side if it has one.

    Partners have one label and direction, and ends that match as spans do. With "any", their ends
    need only overlap.
    """
    left, right = set(first) - set(second), set(second) - set(first)
    pairs: list[tuple[Relation | None, Relation | None]] = [
        (same, same) for same in in_order(set(first) & set(second))
    ]
    fitting = (
        [] if matching == "strict" else [p for p in product(left, right) if _fit(*p, matching)]
    )
    # In an order that does not depend on which side is the first.
    for a, b in sorted(fitting, key=lambda pair: sorted(each.order for each in pair)):
        if a in left and b in right:
            left.remove(a)
            right.remove(b)
            pairs.append((a, b))
    return [*pairs, *((a, None) for a in in_order(left)), *((None, b) for b in in_order(right))]


def between_spans(relations: Iterable[Relation], losses: Counter[str]) -> Iterator[Relation]:
    """For a format that has no others."""
    for relation in relations:
        if relation.spans:
            yield relation
        else:
            losses["relations between concepts"] += 1
