"""Reads passages one at a time, and says which triples each supports."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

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
    def stated(self) -> tuple[int, str, int, float, bool]:
        """The triple between terms, its chance, and whether that is enough."""
        return self.head.term, self.relation, self.tail.term, self.chance, self.is_asserted

    @property
    def place(self) -> list[Any]:
        return [self.document, self.head[:4], self.tail[:4], round(self.chance, 3)]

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
        for row in (chances[:, output] > NEAR * threshold).nonzero()[0].tolist():
            document, head, tail, _ = passages[row]
            head, tail = (tail, head) if is_reversed else (head, tail)
            yield Reading(document, head, relation, tail, float(chances[row, output]), threshold)


class Prediction(NamedTuple):
    """The readings of one triple, the likeliest first."""

    readings: list[Reading]

    @property
    def best(self) -> Reading:
        return self.readings[0]

    @property
    def priority(self) -> float:
        """An answer is worth most where the model is unsure and the text says much."""
        return self.best.doubt * (1 + math.log(len(self.readings)))


def gathered(readings: Iterable[Reading], key: Callable[[Reading], Hashable]) -> list[Prediction]:
    found: dict[Hashable, list[Reading]] = defaultdict(list)
    for reading in sorted(readings, key=lambda reading: -reading.chance):
        found[key(reading)].append(reading)
    return list(map(Prediction, found.values()))


def to_ask(readings: Iterable[Reading], most: int) -> list[Prediction]:
    """One question for each triple of concepts."""
    triples = gathered(readings, lambda reading: reading.triple)
    return sorted(triples, key=lambda prediction: -prediction.priority)[:most]
