"""Trains the encoder as CODER++ is trained: multi-similarity loss on hard negatives."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice

import numpy as np
import torch

from mlpipeline import pretrained
from mlpipeline.config import EncoderSettings
from mlpipeline.progress import Progress, silent
from mlpipeline.synonyms.encoder import Encoder
from mlpipeline.synonyms.neighbours import nearest

POSITIVE_SCALE = 8.0
NEGATIVE_SCALE = 20.0
BASE_SIMILARITY = 0.6
MINING_MARGIN = 0.4
SYNONYMS_PER_TERM = 3
REFRESH_STEPS = 50
# A word piece's embedding is touched by few batches, so it needs larger steps than the layers.
EMBEDDING_RATE_FACTOR = 6.0


@dataclass
class Examples:
    """Terms with equal labels are synonyms. `judged` pairs their positions as curators did."""

    texts: list[str]
    labels: list[int]
    judged: list[tuple[int, int]] = field(default_factory=list)


def multi_similarity_loss(vectors: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Wang et al. (2019), with its mining. Every term that has a synonym here is an anchor."""
    similarity = vectors @ vectors.T
    negative = labels[:, None] != labels[None, :]
    positive = ~negative & ~torch.eye(len(labels), dtype=torch.bool, device=labels.device)
    hardest_negative = similarity.masked_fill(~negative, -1).amax(dim=1, keepdim=True)
    hardest_positive = similarity.masked_fill(~positive, 1).amin(dim=1, keepdim=True)

    def soft_maximum(scale: float, mask: torch.Tensor) -> torch.Tensor:
        terms = torch.exp(scale * (similarity - BASE_SIMILARITY)) * mask
        return torch.log1p(terms.sum(dim=1)) / abs(scale)

    pull = soft_maximum(-POSITIVE_SCALE, positive & (similarity < hardest_negative + MINING_MARGIN))
    push = soft_maximum(NEGATIVE_SCALE, negative & (similarity > hardest_positive - MINING_MARGIN))
    return (pull + push).mean()


def planned_steps(examples: Examples, settings: EncoderSettings) -> int:
    if len(set(examples.labels)) == len(examples.labels):
        return 0
    return min(settings.steps, settings.max_epochs * len(examples.texts) // settings.batch_size)


class Trainer:
    def __init__(
        self,
        encoder: Encoder,
        examples: Examples,
        settings: EncoderSettings,
        seed: int,
        first_anchor: int = 0,
    ) -> None:
        """Terms before `first_anchor` come up only as neighbours."""
        self.encoder, self.examples, self.settings = encoder, examples, settings
        self.random = random.Random(seed)
        self.members: dict[int, list[int]] = defaultdict(list)
        for position, label in enumerate(examples.labels):
            self.members[label].append(position)
        paired = (p for group in self.members.values() if len(group) > 1 for p in group)
        self.anchors = [position for position in paired if position >= first_anchor]
        self.tokens = encoder.tokenize(examples.texts)
        self.steps = planned_steps(examples, settings) if self.anchors else 0

    def train(self, progress: Progress = silent) -> list[float]:
        if not self.steps:
            return []
        rate = self.settings.learning_rate
        return pretrained.optimise(
            self.encoder.model,
            self._losses(),
            self.steps,
            progress,
            rate=rate,
            piece_rate=rate * EMBEDDING_RATE_FACTOR,
        )

    def _losses(self) -> Iterator[torch.Tensor]:
        # Each batch writes its vectors back, so refreshing the index needs no encoding pass.
        with pretrained.fast_arithmetic(), torch.inference_mode():
            latest = self.encoder.forward(self.tokens).cpu().numpy()
        labels = torch.tensor(self.examples.labels, device=self.encoder.model.device)
        anchors = cycle(self.random.sample(self.anchors, len(self.anchors)))
        judged = cycle(self.random.sample(self.examples.judged, len(self.examples.judged)))
        per_step = min(self.settings.anchors, len(self.anchors))
        for start in range(0, self.steps, REFRESH_STEPS):
            steps = min(REFRESH_STEPS, self.steps - start)
            queries = np.array(list(islice(anchors, steps * per_step)))
            found = nearest(latest, self.settings.neighbours, queries)
            for step in np.split(np.arange(len(queries)), steps):
                pairs = islice(judged, min(per_step, len(self.examples.judged)))
                batch = self._batch(queries[step], found[step], [p for ab in pairs for p in ab])
                with pretrained.fast_arithmetic():
                    vectors = self.encoder.forward_packed([self.tokens[p] for p in batch])
                latest[batch] = vectors.detach().cpu().numpy()
                yield multi_similarity_loss(vectors, labels[batch])

    def _batch(self, anchors: np.ndarray, found: np.ndarray, judged: Sequence[int]) -> list[int]:
        batch = dict.fromkeys(judged)
        for anchor in anchors.tolist():
            batch |= dict.fromkeys([anchor, *self._synonyms(anchor)])
        seen = {self.examples.labels[position] for position in batch}
        # Nearest first. A neighbour brings its synonyms, and so is a training anchor as well.
        for neighbour in found.T.ravel().tolist():
            if len(batch) >= self.settings.batch_size:
                break
            if neighbour >= 0 and (label := self.examples.labels[neighbour]) not in seen:
                seen.add(label)
                batch |= dict.fromkeys([neighbour, *self._synonyms(neighbour)])
        return list(batch)

    def _synonyms(self, position: int) -> list[int]:
        others = [p for p in self.members[self.examples.labels[position]] if p != position]
        return self.random.sample(others, min(SYNONYMS_PER_TERM, len(others)))
