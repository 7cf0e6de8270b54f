"""How well each word that one term of a pair lacks is matched by some word of the other."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from rapidfuzz.distance import JaroWinkler
from rapidfuzz.process import cpdist
from scipy import sparse

from kg.text.contrasts import wording
from mlpipeline.synonyms.neighbours import cosines


class WordTable:
    """Which content words each text has. Pairs are then compared as arrays, not one by one."""

    def __init__(self, texts: Iterable[str]) -> None:
        numbers: dict[str, int] = {}
        kinds: dict[tuple[str, ...], int] = {}
        columns, ends, designators = [], [0], []
        for own in map(wording, texts):
            # Sorted: a set's order differs between processes, and with it the rounding.
            columns += [numbers.setdefault(word, len(numbers)) for word in sorted(own.words)]
            ends.append(len(columns))
            designators.append(kinds.setdefault(own.designators, len(kinds)))
        self.words, self.designators = np.array(list(numbers), object), np.array(designators)
        cells = np.ones(len(columns), np.float32), np.array(columns, np.int64), ends
        self.has = sparse.csr_array(cells, shape=(len(designators), len(numbers)))
        self.has.sort_indices()

    def differences(self, left: np.ndarray, right: np.ndarray) -> tuple[Any, Any]:
        """For each pair, the words that only the left has, and those that only the right has."""
        a, b = self.has[left], self.has[right]
        shared = a.multiply(b)
        return a - shared, b - shared


def alignment_features(
    table: WordTable, vectors: np.ndarray, left: np.ndarray, right: np.ndarray
) -> np.ndarray:
    """`vectors` has a row for each of the table's words."""
    only_left, only_right = table.differences(left, right)
    sides = [
        _best_matches(own, table.has[other], table.words, vectors)
        for own, other in ((only_left, right), (only_right, left))
    ]
    a, b = only_left @ vectors, only_right @ vectors
    norms = np.sqrt(np.vecdot(a, a) * np.vecdot(b, b))
    phrase = np.divide(np.vecdot(a, b), norms, out=np.full_like(norms, -1), where=norms > 0)
    return np.column_stack([np.minimum(*sides), np.maximum(*sides), phrase])


def _best_matches(own: Any, other: Any, words: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """The worst and the mean of the own words' best cosines, and their worst best spelling."""
    result = np.ones((own.shape[0], 3))
    matched = np.flatnonzero(np.diff(own.indptr) * np.diff(other.indptr))
    if not len(matched):
        return result
    own = own[matched]
    counts, firsts = np.diff(own.indptr), own.indptr[:-1]
    # A row for each own word, holding the other term's words.
    against = other[matched.repeat(counts)]
    mine, theirs = own.indices.repeat(np.diff(against.indptr)), against.indices
    distinct, which = np.unique(mine.astype(np.int64) * len(words) + theirs, return_inverse=True)
    mine, theirs = np.divmod(distinct, len(words))
    meant = np.maximum.reduceat(cosines(vectors, mine, theirs)[which], against.indptr[:-1])
    spelled = cpdist(words[mine], words[theirs], scorer=JaroWinkler.similarity)[which]
    result[matched, 0] = np.minimum.reduceat(meant, firsts)
    result[matched, 1] = np.add.reduceat(meant, firsts) / counts
    result[matched, 2] = np.minimum.reduceat(
        np.maximum.reduceat(spelled, against.indptr[:-1]), firsts
    )
    return result
