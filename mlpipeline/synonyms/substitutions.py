"""Which rewordings keep a term's meaning, learned from the vocabulary: 'kidney' for 'renal'."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, islice, product, starmap
from typing import Any

import numpy as np

from kg.text.contrasts import difference
from mlpipeline.synonyms.candidates import find_candidates

BUCKETS = 2**20
NEGATIVES_PER_TERM = 6
PAIRS_PER_CONCEPT = 100
MAX_CROSSED_WORDS = 16
STEM_LENGTH = 6

Pairs = Sequence[tuple[str, str]]


def _word_clues(word: str) -> tuple[str, ...]:
    return f"word {word}", f"stem {word[:STEM_LENGTH]}", f"ending {word[-4:]}"


def _clues(left: str, right: str) -> Iterator[str]:
    a, b = sorted(sorted(side) for side in difference(left, right))
    yield f"shape {min(len(a), 4)} {min(len(b), 4)}"
    yield f"whole {a} {b}"
    for side, other in ((a, b), (b, a)):
        for word in side:
            yield from _word_clues(word)
            if not other:
                yield f"added {word}"
    if len(a) * len(b) <= MAX_CROSSED_WORDS:
        for one, two in map(sorted, product(a, b)):
            yield f"swap {one} {two}"
            yield f"stems {one[:STEM_LENGTH]} {two[:STEM_LENGTH]}"
            if one[:4] == two[:4]:
                yield f"endings {one[-3:]} {two[-3:]}"


def _hashed(clues: Iterable[Iterable[str]]) -> Any:
    from sklearn.feature_extraction import FeatureHasher

    hasher = FeatureHasher(BUCKETS, input_type="string", alternate_sign=False)
    return hasher.transform(clues)


def learn_substitutions(
    texts: Sequence[str], labels: Sequence[int], vectors: np.ndarray
) -> np.ndarray:
    """Weights of a linear model: row 0 scores clues, rows 1 and 2 count them in each class."""
    from sklearn.linear_model import LogisticRegression

    members: dict[int, list[int]] = defaultdict(list)
    for position, label in enumerate(labels):
        members[label].append(position)
    same = [
        pair
        for group in members.values()
        for pair in islice(combinations(group, 2), PAIRS_PER_CONCEPT)
    ]
    near = find_candidates(vectors, NEGATIVES_PER_TERM).pairs() if same else []
    different = [(a, b) for a, b in near if labels[a] != labels[b]]
    weights = np.zeros((3, BUCKETS), dtype=np.float32)
    if same and different:
        clues = _hashed(_clues(texts[a], texts[b]) for a, b in same + different)
        truth = np.arange(clues.shape[0]) < len(same)
        used = np.unique(clues.indices)
        model = LogisticRegression(solver="newton-cg", tol=1e-6).fit(clues[:, used], truth)
        weights[0, used] = model.coef_[0]
        weights[1:] = np.stack([truth, ~truth]) @ clues
    return weights


def word_scores(weights: np.ndarray, words: np.ndarray) -> np.ndarray:
    """What each word adds to a pair's score when only one of the terms has it."""
    return _hashed(map(_word_clues, words)) @ weights[0] if len(words) else np.zeros(0)


def substitution_features(weights: np.ndarray, pairs: Pairs) -> np.ndarray:
    clues = _hashed(starmap(_clues, pairs))
    score, in_same, in_different = weights
    odds = np.log((in_same + 0.5) / (in_different + 1.5)) * (in_same + in_different > 0)
    starts, values = clues.indptr[:-1], odds[clues.indices]
    known = (in_same + in_different > 0)[clues.indices]
    return np.column_stack(
        [
            clues @ score,
            np.maximum.reduceat(values, starts),
            np.minimum.reduceat(values, starts),
            np.add.reduceat(values, starts) / np.diff(clues.indptr),
            np.add.reduceat(known.astype(float), starts) / np.diff(clues.indptr),
        ]
    )
