"""The pair scorer: boosted trees that give the chance that two terms are synonyms."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from mlpipeline.progress import Progress, silent
from mlpipeline.synonyms.candidates import LOWEST_COSINE, Candidates
from mlpipeline.synonyms.features import Encode, PairFeatures
from mlpipeline.synonyms.screening import screened_chances

FEWEST_OF_EACH_CLASS = 50


def can_fit(truth: np.ndarray) -> bool:
    return bool(min(truth.sum(), (~truth).sum()) >= FEWEST_OF_EACH_CLASS)


def rough_chances(cosine: np.ndarray) -> np.ndarray:
    """Enough to order a queue by, and never used to merge."""
    return np.clip((cosine - LOWEST_COSINE) / (1 - LOWEST_COSINE), 0, 1) ** 4


def fit_trees(features: np.ndarray, truth: np.ndarray) -> Any:
    from sklearn.ensemble import HistGradientBoostingClassifier

    return HistGradientBoostingClassifier(
        learning_rate=0.05,
        max_iter=300,
        max_leaf_nodes=24,
        min_samples_leaf=30,
        max_features=0.3,
        l2_regularization=5.0,
        early_stopping=False,
        random_state=0,
    ).fit(features, truth)


@dataclass
class Scorer:
    """Kept as its training examples, because fitted trees could only be stored as a pickle."""

    substitutions: np.ndarray
    features: np.ndarray
    truth: np.ndarray

    def chances(
        self,
        texts: Sequence[str],
        candidates: Candidates,
        encode: Encode,
        progress: Progress = silent,
    ) -> np.ndarray:
        if not can_fit(self.truth) or not len(candidates.left):
            return rough_chances(candidates.cosine)
        features = PairFeatures(texts, candidates, encode, self.substitutions)
        trees = fit_trees(self.features, self.truth)

        def chances_of(positions: np.ndarray) -> np.ndarray:
            blocks = features.blocks(positions, progress)
            return np.concatenate([[], *(trees.predict_proba(block)[:, 1] for block in blocks)])

        return screened_chances(len(candidates.left), chances_of, features.quick)

    def save(self, folder: Path) -> None:
        np.savez_compressed(
            folder / "scorer.npz",
            substitutions=self.substitutions,
            features=self.features,
            truth=self.truth,
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        with np.load(folder / "scorer.npz") as arrays:
            return cls(**arrays)
