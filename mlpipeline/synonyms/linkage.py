"""Average linkage on pair chances. One strong link cannot chain two groups together."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from kg.graph.partition import Partition

Edge = tuple[int, int, float]


class Merge(NamedTuple):
    score: float
    left: list[int]
    right: list[int]


def link(
    partition: Partition,
    edges: Iterable[Edge],
    lowest: float,
    forbidden: Callable[[int, int], bool],
) -> list[Merge]:
    """Merge the partition's groups in place, best first, down to a mean chance of `lowest`.

    A group that exists at the start counts as one unit, scored by its best pair: a brand name
    in a vocabulary's concept says nothing against a spelling of the generic one.
    `forbidden` is asked about every two units that a merge would join, by that best pair if any.
    """
    best: dict[tuple[int, int], Edge] = {}
    for a, b, chance in edges:
        low, high = sorted((partition.root[a], partition.root[b]))
        if low != high and chance > best.get((low, high), (a, b, -1.0))[2]:
            best[low, high] = a, b, chance
    totals: dict[int, dict[int, float]] = defaultdict(dict)
    for (low, high), (_, _, chance) in best.items():
        totals[low][high] = totals[high][low] = chance
    units = {unit: [unit] for unit in totals}
    heap = [(-edge[2], *ends) for ends, edge in best.items() if edge[2] >= lowest]
    heapq.heapify(heap)

    def mean(a: int, b: int) -> float:
        return totals[a][b] / (len(units[a]) * len(units[b]))

    def allowed(a: int, b: int) -> bool:
        crossing = ((min(x, y), max(x, y)) for x in units[a] for y in units[b])
        return not partition.codes_clash(a, b) and not any(
            forbidden(*best.get(ends, ends)[:2]) for ends in crossing
        )

    merges = []
    while heap:
        score, a, b = heapq.heappop(heap)
        if a not in units or b not in units or mean(a, b) != -score or not allowed(a, b):
            continue
        merges.append(Merge(-score, list(partition.group(a)), list(partition.group(b))))
        partition.merge(a, b)
        units[a] += units.pop(b)
        for other, total in totals.pop(b).items():
            del totals[other][b]
            if other != a:
                totals[a][other] = totals[other][a] = totals[a].get(other, 0) + total
        for other in totals[a]:
            if mean(a, other) >= lowest:
                heapq.heappush(heap, (-mean(a, other), a, other))
    return merges
