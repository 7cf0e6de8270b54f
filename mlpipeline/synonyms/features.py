"""What the pair scorer sees of two terms: their vectors' surroundings and their wording."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import JaroWinkler, Levenshtein

from kg.text.contrasts import contrast, difference, wording
from kg.text.keys import bag_key
from mlpipeline.progress import Progress, silent
from mlpipeline.synonyms.candidates import Candidates
from mlpipeline.synonyms.substitutions import substitution_features

CHUNK = 10_000

Encode = Callable[[Sequence[str]], np.ndarray]


def pair_features(
    texts: Sequence[str],
    candidates: Candidates,
    encode: Encode,
    substitutions: np.ndarray,
    progress: Progress = silent,
) -> np.ndarray:
    """One row for each candidate pair, the same whichever term comes first."""
    pairs = [(texts[a].lower(), texts[b].lower()) for a, b in candidates.pairs()]
    words = sorted(
        {word for text in {t for pair in pairs for t in pair} for word in wording(text).words}
    )
    vectors, row_of = encode(words), {word: row for row, word in enumerate(words)}
    blocks = []
    for start in range(0, len(pairs), CHUNK):
        part = slice(start, start + CHUNK)
        columns: list[Any] = [
            _surroundings(candidates.where(np.arange(len(pairs))[part])),
            [_spelling(*pair) + _alignment(*pair, vectors, row_of) for pair in pairs[part]],
            substitution_features(substitutions, pairs[part]),
        ]
        blocks.append(np.hstack(columns, dtype=np.float32))
        progress(start, len(pairs))
    return np.vstack(blocks)


def _surroundings(c: Candidates) -> np.ndarray:
    """A synonym stands out from a term's other neighbours; a sibling is one of a crowd."""
    sides = []
    for rows in (c.left, c.right):
        around, cosine = c.neighbour_cosines[rows], c.cosine[:, None]
        rank = (around > cosine + 1e-6).sum(axis=1, keepdims=True)
        following = np.where(around < cosine - 1e-6, around, 0).max(axis=1, keepdims=True)
        crowd = [
            around[:, :1],
            around[:, 1:2],
            around[:, 2:6].mean(1, keepdims=True),
            around[:, -1:],
        ]
        sides.append(np.hstack([rank, cosine - following, *(cosine - level for level in crowd)]))
    shared = [
        (c.neighbours[c.left, :k, None] == c.neighbours[c.right, None, :k]).sum(axis=(1, 2))
        for k in (3, 8)
    ]
    return np.column_stack([c.cosine, np.minimum(*sides), np.maximum(*sides), *shared])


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


def _alignment(left: str, right: str, vectors: np.ndarray, row_of: dict[str, int]) -> list[float]:
    """How well each word that one term lacks is matched by some word of the other."""
    a, b = map(sorted, difference(left, right))
    sides, sums = [], []
    # Sorted: a set's order differs between processes, and with it the rounding.
    for own, other in ((a, sorted(wording(right).words)), (b, sorted(wording(left).words))):
        mine = vectors[[row_of[word] for word in own]]
        sums.append(mine.sum(axis=0))
        if not own or not other:
            sides.append((1.0, 1.0, 1.0))
            continue
        best = (mine @ vectors[[row_of[word] for word in other]].T).max(axis=1).tolist()
        spelled = min(max(JaroWinkler.similarity(word, o) for o in other) for word in own)
        sides.append((min(best), sum(best) / len(best), spelled))
    norms = float(sums[0] @ sums[0] * (sums[1] @ sums[1])) ** 0.5
    phrase = float(sums[0] @ sums[1]) / norms if norms else -1.0
    return [*map(min, *sides, strict=True), *map(max, *sides, strict=True), phrase]
