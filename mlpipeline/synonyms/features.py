"""What the pair scorer sees of two terms: their vectors' surroundings and their wording."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from kg.text.contrasts import contrast, difference, wording
from kg.text.keys import bag_key
from mlpipeline.progress import Progress, silent
from mlpipeline.synonyms.alignment import WordTable, alignment_features
from mlpipeline.synonyms.candidates import Candidates
from mlpipeline.synonyms.substitutions import substitution_features, word_scores

CHUNK = 10_000

Encode = Callable[[Sequence[str]], np.ndarray]


class PairFeatures:
    """Rows for the candidate pairs at some positions, the same whichever term comes first."""

    def __init__(
        self,
        texts: Sequence[str],
        candidates: Candidates,
        encode: Encode,
        substitutions: np.ndarray,
    ) -> None:
        self.candidates, self.substitutions = candidates, substitutions
        is_paired = np.zeros(len(texts), bool)
        is_paired[candidates.left] = is_paired[candidates.right] = True
        wanted = zip(texts, is_paired, strict=True)
        self.texts = np.array([text.lower() if paired else "" for text, paired in wanted], object)
        self.table = WordTable(self.texts)
        self.vectors = encode(self.table.words.tolist())

    def blocks(self, positions: np.ndarray, progress: Progress = silent) -> Iterator[np.ndarray]:
        for start in range(0, len(positions), CHUNK):
            progress(start, len(positions))
            chosen = self.candidates.where(positions[start : start + CHUNK])
            pairs = list(zip(self.texts[chosen.left], self.texts[chosen.right], strict=True))
            columns: list[Any] = [
                _surroundings(chosen),
                [_spelling(*pair) for pair in pairs],
                alignment_features(self.table, self.vectors, chosen.left, chosen.right),
                substitution_features(self.substitutions, pairs),
            ]
            yield np.hstack(columns, dtype=np.float32)

    @cached_property
    def _word_scores(self) -> np.ndarray:
        return word_scores(self.substitutions, self.table.words)

    def quick(self, positions: np.ndarray) -> np.ndarray:
        """Fewer features, that need no step in Python for each pair."""
        chosen, table = self.candidates.where(positions), self.table
        left, right = chosen.left, chosen.right
        a, b = table.differences(left, right)
        counts = np.diff(a.indptr), np.diff(b.indptr)
        return np.column_stack(
            [
                _surroundings(chosen),
                np.minimum(*counts),
                np.maximum(*counts),
                table.has.indptr[left + 1] - table.has.indptr[left] - counts[0],
                table.designators[left] != table.designators[right],
                (a + b) @ self._word_scores,
                cpdist(self.texts[left], self.texts[right], scorer=fuzz.ratio),
            ]
        )


def _surroundings(c: Candidates) -> np.ndarray:
    """A synonym stands out from a term's other neighbours; a sibling is one of a crowd."""
    sides, cosine = [], c.cosine
    for rows in (c.left, c.right):
        around = c.neighbour_cosines[rows].T.copy()  # Sums over long rows are far quicker.
        rank = (around > cosine + 1e-6).sum(axis=0, dtype=np.float32)
        following = np.where(around < cosine - 1e-6, around, 0).max(axis=0)
        crowd = [following, around[0], around[1], around[2:6].mean(axis=0), around[-1]]
        sides.append(np.array([rank, *(cosine - level for level in crowd)]))
    left, right = (c.neighbours[rows, :8].T.astype(np.int32, "C") for rows in (c.left, c.right))
    is_shared = left[:, None] == right
    shared = [is_shared[:k, :k].sum(axis=(0, 1), dtype=np.uint8) for k in (3, 8)]
    return np.vstack([cosine, np.minimum(*sides), np.maximum(*sides), *shared]).T


def _spelling(left: str, right: str) -> list[float]:
    a, b = difference(left, right)
    only_a, only_b = " ".join(sorted(a)), " ".join(sorted(b))
    return [
        fuzz.ratio(left, right),
        fuzz.token_sort_ratio(left, right),
        fuzz.token_set_ratio(left, right),
        fuzz.ratio(only_a, only_b),
        fuzz.partial_ratio(only_a, only_b),
        Levenshtein.distance(only_a, only_b),
        Levenshtein.distance(left.replace(" ", ""), right.replace(" ", "")),
        len(wording(left).words) - len(a),
        *sorted((len(a), len(b))),
        *sorted((len(only_a), len(only_b))),
        *sorted((len(left), len(right))),
        bag_key(left) == bag_key(right),
        wording(left).designators != wording(right).designators,
        bool(contrast(left, right)),
    ]
