"""Spares the scorer the pairs that it would find unlikely, when there are very many.

A small model learns from a sample of the pairs to guess the scorer's chance from quick features.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, logit

FEWEST_PAIRS = 300_000
SAMPLE, SAMPLE_FOR_CUTOFF = 60_000, 20_000
# Of the sampled pairs that the scorer gives this chance or more, this share gets through.
WORTH_SCORING, SHARE_KEPT = 0.5, 0.99
# So a guess may order the queue's tail, but is never high enough to merge a pair.
HIGHEST_GUESS = 0.25
# Logits beyond these matter to nobody, and would draw the small model's effort.
CHANCES_TOLD_APART = 0.01, 0.9

# From the positions of some pairs to a value, or a row, for each.
OfPairs = Callable[[np.ndarray], np.ndarray]


def screened_chances(count: int, chances_of: OfPairs, quick_features: OfPairs) -> np.ndarray:
    """The scorer's chance for each pair that may be likely, and a guess for the others."""
    from sklearn.ensemble import HistGradientBoostingRegressor

    if count < FEWEST_PAIRS:
        return chances_of(np.arange(count))
    drawn = np.random.default_rng(0).choice(count, SAMPLE, replace=False)
    known, fitted = chances_of(drawn), slice(SAMPLE_FOR_CUTOFF, None)
    model = HistGradientBoostingRegressor(
        learning_rate=0.2, max_iter=50, early_stopping=False, random_state=0
    ).fit(quick_features(drawn[fitted]), logit(known[fitted].clip(*CHANCES_TOLD_APART)))
    parts = np.array_split(np.arange(count), count // SAMPLE)
    chances = np.concatenate([expit(model.predict(quick_features(part))) for part in parts])
    worthy = drawn[:SAMPLE_FOR_CUTOFF][known[:SAMPLE_FOR_CUTOFF] >= WORTH_SCORING]
    cutoff = np.quantile([*chances[worthy], HIGHEST_GUESS], 1 - SHARE_KEPT)
    passed = np.flatnonzero(chances >= min(cutoff, HIGHEST_GUESS))
    chances[passed] = chances_of(passed)
    chances[drawn] = known
    return chances
