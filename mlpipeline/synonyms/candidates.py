"""Pairs of terms that are near enough to be worth scoring."""

from dataclasses import dataclass

import numpy as np

from mlpipeline.synonyms.neighbours import nearest_with_cosines

NEIGHBOURS = 15
LOWEST_COSINE = 0.4


@dataclass
class Candidates:
    """Pairs of rows, left < right, and every row's neighbour list."""

    left: np.ndarray
    right: np.ndarray
    cosine: np.ndarray
    neighbours: np.ndarray
    neighbour_cosines: np.ndarray

    def where(self, keep: np.ndarray) -> Candidates:
        pairs = self.left[keep], self.right[keep], self.cosine[keep]
        return Candidates(*pairs, self.neighbours, self.neighbour_cosines)

    def pairs(self) -> list[tuple[int, int]]:
        return list(zip(self.left.tolist(), self.right.tolist(), strict=True))


def find_candidates(vectors: np.ndarray, count: int = NEIGHBOURS) -> Candidates:
    found, similarity = nearest_with_cosines(vectors, count)
    near = similarity >= LOWEST_COSINE
    rows, others = near.nonzero()[0], found[near]
    left, right = np.minimum(rows, others), np.maximum(rows, others)
    _, first = np.unique(left * len(vectors) + right, return_index=True)
    return Candidates(left[first], right[first], similarity[near][first], found, similarity)
