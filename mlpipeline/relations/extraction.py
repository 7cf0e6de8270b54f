"""Reads passages one at a time, and says which triples each supports."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mlpipeline.config import ExtractionSettings
from mlpipeline.progress import Progress, silent
from mlpipeline.relations.bags import Corpus
from mlpipeline.relations.model import Model
from mlpipeline.relations.negation import is_denied
from mlpipeline.relations.passages import Mention, Passage

# A reading this share of the way to its threshold is kept, for a curator to judge.
NEAR = 0.7


class Reading(NamedTuple):
    document: int
    head: Mention
    relation: str
    tail: Mention
    chance: float
    threshold: float

    @property
    def triple(self) -> tuple[int, str, int]:
        return self.head.concept, self.relation, self.tail.concept

    @property
    def is_asserted(self) -> bool:
        return self.chance > self.threshold

    @property
    def doubt(self) -> float:
        """1 at the threshold, falling to 0 at either certainty."""
        if self.is_asserted:
            return (1 - self.chance) / (1 - self.threshold)
        return self.chance / self.threshold


def read_passages(
    model: Model,
    passages: Sequence[Passage],
    corpus: Corpus,
    settings: ExtractionSettings,
    progress: Progress = silent,
) -> Iterator[Reading]:
    if settings.negation:
        passages = [p for p in passages if not is_denied(corpus.texts[p.document], p.head, p.tail)]
    chances = model.chances(passages, corpus, progress)
    for output, (relation, is_reversed) in enumerate(model.outputs.each):
        threshold = settings.threshold or model.thresholds[relation]
        for row in (chances[:, output] > NEAR * threshold).nonzero()[0]:
            document, head, tail, _ = passages[row]
            head, tail = (tail, head) if is_reversed else (head, tail)
            yield Reading(document, head, relation, tail, float(chances[row, output]), threshold)
