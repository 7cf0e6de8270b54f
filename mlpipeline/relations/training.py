"""Trains the relation model on bags, calibrates it, and scores it on held-out pairs."""

import math
import random
from collections.abc import Iterator, Sequence
from itertools import batched, islice
from typing import Any

import numpy as np
import torch

from kg.text.spans import Counts
from mlpipeline import pretrained
from mlpipeline.progress import Progress, silent
from mlpipeline.relations.bags import TEST, TRAIN, VALIDATION, Bag, Corpus, thinned
from mlpipeline.relations.model import Model
from mlpipeline.relations.reader import Reader, log_odds

DECIDED_REPEATS = 3
# Fewer positive validation pairs than this leave a relation's threshold at 0.5.
TO_CALIBRATE = 10
THRESHOLDS = np.arange(0.2, 0.96, 0.025).round(3)
NEAR_BEST = 0.97
MOST_HELD_OUT = 2000
ALL = "All (micro-average)"


def _start_from_frequencies(model: Model, bags: Sequence[Bag]) -> None:
    """So that the few steps that a CPU can afford go into reading the text."""
    labels, allowed = np.array([b.labels for b in bags]), np.array([b.allowed for b in bags])
    for output in range(len(model.outputs)):
        model.head.bias.data[output] = log_odds(labels[allowed[:, output], output])


def _loss(model: Model, bags: Sequence[Bag], corpus: Corpus) -> torch.Tensor:
    """Cross-entropy of each output's maximum over the bag.

    Only a maximum has a gradient, so the rows that hold one are found first, without gradients.
    """
    rows = [model.rows(bag.passages, corpus) for bag in bags]
    if crowded := [n for n, own in enumerate(rows) if len(own) > bags[n].allowed.sum()]:
        with torch.no_grad():
            scores = model([row for n in crowded for row in rows[n]]).cpu()
        for n, own in zip(crowded, scores.split([len(rows[n]) for n in crowded]), strict=True):
            rows[n] = [rows[n][best] for best in np.unique(own.argmax(0).numpy()[bags[n].allowed])]
    logits = model([row for own in rows for row in own])
    highest = torch.stack([own.amax(0) for own in logits.split(list(map(len, rows)))])
    labels = highest.new_tensor(np.array([bag.labels for bag in bags]))
    allowed = highest.new_tensor(np.array([bag.allowed for bag in bags]))
    summed = torch.nn.functional.binary_cross_entropy_with_logits(
        highest, labels, allowed, reduction="sum"
    )
    return summed / len(bags)


def train(
    model: Model, bags: Sequence[Bag], corpus: Corpus, seed: int, progress: Progress = silent
) -> list[float]:
    """Returns the loss of each step."""
    settings, draw = model.settings, random.Random(seed)
    own = thinned([bag for bag in bags if bag.side == TRAIN], settings.negatives, seed)
    if not own:
        return []
    _start_from_frequencies(model, own)
    model.reader = Reader.fit(own, corpus) if settings.document_weight else None
    decided = [bag for bag in own if bag.is_decided] * (DECIDED_REPEATS - 1)
    steps = min(settings.steps, math.ceil(settings.max_epochs * len(own) / settings.batch_size))

    def stream() -> Iterator[Bag]:
        # A pass that the steps cut short still has every decision in it.
        room = max(steps * settings.batch_size - len(decided), 1)
        while True:
            chosen = sorted(draw.sample(own, len(own)), key=lambda bag: not bag.is_decided)[:room]
            yield from draw.sample(chosen + decided, len(chosen) + len(decided))

    batches = islice(batched(stream(), settings.batch_size, strict=False), steps)
    losses = (_loss(model, batch, corpus) for batch in batches)
    rate = settings.learning_rate
    return pretrained.optimise(model, losses, steps, progress, rate=rate, piece_rate=rate)


class HeldOut:
    """The model's chances for the pairs of one side, with their distant labels."""

    def __init__(self, model: Model, bags: Sequence[Bag], side: str, corpus: Corpus) -> None:
        own = [bag for bag in bags if bag.side == side]
        own = thinned(own, model.settings.negatives, 0)
        own = random.Random(0).sample(own, min(len(own), MOST_HELD_OUT))
        chances = model.chances([passage for bag in own for passage in bag.passages], corpus)
        starts = np.cumsum([0, *(len(bag.passages) for bag in own)])[:-1]
        self.chances = np.maximum.reduceat(chances, starts) if own else chances
        self.labels = np.array([bag.labels for bag in own], bool).reshape(self.chances.shape)
        self.relations = np.array([output.relation for output in model.outputs.each])

    def counts(self, relation: str, threshold: float) -> Counts:
        own = self.relations == relation
        said, true = self.chances[:, own] > threshold, self.labels[:, own]
        return Counts(*(int(each.sum()) for each in (said & true, said & ~true, ~said & true)))


def _worth(counts: Counts) -> float:
    """F0.5: a wrong triple in the graph costs more than a missing one."""
    return (
        1.25 * counts.correct / max(1.25 * counts.correct + counts.spurious + counts.missed / 4, 1)
    )


def calibrate(model: Model, bags: Sequence[Bag], corpus: Corpus) -> None:
    """Each relation's threshold is the middle of those that are near the best on validation."""
    held_out = HeldOut(model, bags, VALIDATION, corpus)
    for relation in model.thresholds:
        counts = [held_out.counts(relation, threshold) for threshold in THRESHOLDS]
        worth = np.array([_worth(each) for each in counts])
        if counts[0].correct + counts[0].missed >= TO_CALIBRATE and worth.any():
            good = THRESHOLDS[worth >= NEAR_BEST * worth.max()]
            model.thresholds[relation] = round(float(np.median(good)), 3)


def held_out_scores(model: Model, bags: Sequence[Bag], corpus: Corpus) -> list[dict[str, Any]]:
    """The paper's Table 6. A relation and its reverse are the same triples, and share a row."""
    held_out = HeldOut(model, bags, TEST, corpus)
    sizes = np.sum([bag.labels for bag in bags], axis=0)
    rows = [
        (name, sizes[held_out.relations == name].sum(), used, held_out.counts(name, used))
        for name, used in model.thresholds.items()
    ]
    total = Counts(*(sum(getattr(row[3], name) for row in rows) for name in vars(Counts())))
    return [
        {"relation": name, "triples": int(size), "threshold": used}
        | {"tested": counts.correct + counts.missed}
        | counts.scores
        for name, size, used, counts in [(ALL, sizes.sum(), None, total), *rows]
    ]
