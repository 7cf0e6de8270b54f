"""Divides the raters' relations on a passage into what they agree on and what they dispute.

It follows the adjudication of spans, so that raters who differ only over a span's boundary or
label do not also differ over its relations.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from kg.annotated.relations import End, Relation, in_order, normalised
from kg.text.spans import Mark, Span

Relations = Mapping[str, Sequence[Relation]]  # by rater


class Settled(NamedTuple):
    """The spans of a passage that has no open dispute over one."""

    agreed: Collection[Span]
    ruled: Collection[Span]

    def heirs(self, end: End, marked_too: Collection[Span]) -> list[End]:
        """What stands where a rater's span stood: itself, what was ruled instead, or nothing."""
        if isinstance(end, str) or end in self.agreed or end in self.ruled:
            return [end]
        return [span for span in self.ruled if span.overlaps(end) and span not in marked_too]


def divide(
    relations: Relations,
    marks: Mapping[str, Sequence[Mark]],
    settled: Settled,
    symmetric: Collection[str],
) -> tuple[list[Relation], list[dict[str, list[Relation]]]]:
    """The agreed relations, and each rater's version of every other pair of ends.

    A relation whose span was ruled to be several comes before the adjudicator for each of them.
    """
    pairs: dict[tuple[End, End], dict[str, list[Relation]]] = {}
    doubtful = set()
    for rater, own in relations.items():
        spans, carried = {mark.span for mark in marks[rater]}, []
        for each in own:
            ends = list(product(settled.heirs(each.head, spans), settled.heirs(each.tail, spans)))
            moved = [Relation(a, b, each.label) for a, b in ends if a != b or not each.spans]
            carried += moved
            doubtful |= {relation.pair for relation in moved if len(ends) > 1}
        for each in normalised(carried, symmetric):
            pairs.setdefault(each.pair, {name: [] for name in relations})[rater].append(each)
    agreed, places = list[Relation](), []
    for pair, versions in pairs.items():
        first, *others = versions.values()
        if pair not in doubtful and all(other == first for other in others):
            agreed += first
        else:
            places.append(versions)
    return in_order(agreed), places
