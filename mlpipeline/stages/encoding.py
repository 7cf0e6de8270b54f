"""Term vectors for the stages, a stretch of terms at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from mlpipeline.progress import Progress
from mlpipeline.stages import Context

TERMS_AT_ONCE = 20_000


@dataclass
class _Encoding:
    model: str | Path

    @cached_property
    def encoder(self) -> Any:
        from mlpipeline.synonyms.encoder import Encoder

        return Encoder(self.model)

    def __call__(self, texts: Sequence[str], progress: Progress) -> np.ndarray:
        return self.encoder.encode(texts, progress)


def encoded(context: Context, model: str | Path, texts: Sequence[str]) -> np.ndarray:
    found = context.over_stretches(_Encoding(model), texts, TERMS_AT_ONCE)
    vectors = next(found)
    if (row := len(vectors)) < len(texts):
        # Filled in place, since joining the stretches would need the memory twice.
        vectors = np.resize(vectors, (len(texts), vectors.shape[1]))
    for own in found:
        vectors[row : row + len(own)] = own
        row += len(own)
    return vectors
