"""Fits the scorer and chooses its merge threshold, on concepts that the encoder never saw."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from kg.text.keys import bag_key
from mlpipeline.progress import Progress, silent
from mlpipeline.synonyms.candidates import find_candidates
from mlpipeline.synonyms.certain import Term, certain_groups, representatives
from mlpipeline.synonyms.features import Encode, PairFeatures
from mlpipeline.synonyms.grouping import merge_likely
from mlpipeline.synonyms.scorer import Scorer, can_fit, fit_trees

FOLDS = 5
THRESHOLDS = [percent / 100 for percent in range(99, 29, -1)]
LOWEST_THRESHOLD = 0.5
# With fewer merged pairs, a precision of 95% cannot be told from luck.
FEWEST_PAIRS = 60


class Point(NamedTuple):
    """Pairwise figures of the groups at one threshold.

    The `hard` ones leave out pairs that differ only in word order, punctuation or plural.
    """

    threshold: float
    precision: float
    recall: float
    hard_precision: float
    hard_recall: float
    hard_pairs: int


@dataclass
class Sample:
    """Held-out terms first, as bare strings; then trained ones, as a crowd to stand out from."""

    texts: list[str]
    labels: list[int]
    held_out: int
    # How much a wrong pair with a crowd term counts. Where the crowd stands in for more unlisted
    # terms, half of that pair is the crowd's, whose right pairs are not counted either.
    crowd_weight: float = 1.0

    def terms(self) -> list[Term]:
        return [
            Term(text, codes=() if row < self.held_out else [("", str(self.labels[row]))])
            for row, text in enumerate(self.texts)
        ]

    def count_pairs(self, pairs: Sequence[tuple[int, int]]) -> np.ndarray:
        """All pairs and the right ones, then the same for the hard pairs alone."""
        counts = np.zeros(4)
        for a, b in pairs:
            if min(a, b) < self.held_out:
                hard = bag_key(self.texts[a]) != bag_key(self.texts[b])
                right = self.labels[a] == self.labels[b]
                weight = self.crowd_weight if max(a, b) >= self.held_out else 1
                counts += weight, right, weight * hard, hard and right
        return counts


def calibrate(
    sample: Sample,
    encode: Encode,
    substitutions: np.ndarray,
    progress: Progress = silent,
) -> tuple[Scorer, list[Point]]:
    from sklearn.model_selection import GroupKFold

    terms = sample.terms()
    partition = certain_groups(terms)
    rows = np.array(representatives(terms, partition), dtype=np.int64)
    texts, labels = [terms[row].text for row in rows], np.array(sample.labels)[rows]
    candidates = find_candidates(encode(texts))
    candidates = candidates.where(rows[candidates.left] < sample.held_out)
    truth = labels[candidates.left] == labels[candidates.right]
    concepts = labels[candidates.left]
    if not can_fit(truth) or len(set(concepts[truth])) < 2 * FOLDS:
        return Scorer(substitutions, np.zeros((0, 0)), np.zeros(0, dtype=bool)), []

    described = PairFeatures(texts, candidates, encode, substitutions)
    features = np.vstack(list(described.blocks(np.arange(len(truth)), progress)))
    chances = np.zeros(len(truth))
    for fold, (fit, scored) in enumerate(GroupKFold(FOLDS).split(features, truth, concepts)):
        progress(fold, FOLDS)
        chances[scored] = fit_trees(features[fit], truth[fit]).predict_proba(features[scored])[:, 1]

    counts = sample.count_pairs([pair for g in partition.groups() for pair in _pairs_within(g)])
    merges = merge_likely(terms, partition, rows, candidates, chances, THRESHOLDS[-1])
    by_label: dict[int, list[int]] = {}
    for row in range(sample.held_out):
        by_label.setdefault(sample.labels[row], []).append(row)
    wanted = sample.count_pairs([pair for g in by_label.values() for pair in _pairs_within(g)])
    curve, merged = [], 0
    for threshold in THRESHOLDS:
        while merged < len(merges) and merges[merged].score >= threshold:
            counts += sample.count_pairs(list(product(merges[merged].left, merges[merged].right)))
            merged += 1
        curve.append(_point(threshold, counts, wanted))
    return Scorer(substitutions, features, truth), curve


def _pairs_within(group: Sequence[int]) -> list[tuple[int, int]]:
    return [(a, b) for position, a in enumerate(group) for b in group[:position]]


def _point(threshold: float, counts: np.ndarray, wanted: np.ndarray) -> Point:
    merged, right, hard, hard_right = counts.tolist()
    true, _, hard_true, _ = wanted.tolist()
    return Point(
        threshold,
        right / merged if merged else 1.0,
        right / max(true, 1),
        hard_right / hard if hard else 1.0,
        hard_right / max(hard_true, 1),
        round(hard),
    )


def choose_threshold(curve: Sequence[Point], precision: float) -> float | None:
    """The lowest threshold that is precise enough, with and without the easy pairs.

    Easy pairs must not pay for wrong merges: a vocabulary has far more of them than text has.
    """
    return min(
        (
            point.threshold
            for point in curve
            if min(point.precision, point.hard_precision) >= precision
            and point.hard_pairs >= FEWEST_PAIRS
            and point.threshold >= LOWEST_THRESHOLD
        ),
        default=None,
    )
