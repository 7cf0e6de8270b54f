"""Trains the tagger on labelled sentences."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch

from mlpipeline import batching, pretrained
from mlpipeline.config import LearningSettings
from mlpipeline.ner.crf import allowed_transitions, crf_loss
from mlpipeline.ner.examples import NO_TERM, Example, swap_mentions
from mlpipeline.ner.model import Model
from mlpipeline.ner.pieces import Pieces, windows
from mlpipeline.ner.tagger import OUTSIDE, TRANSITIONS
from mlpipeline.progress import Progress, silent

IGNORED = -1
UNMARKED = -2  # outside, unless the dictionary merely lacks the term
POOLED_BATCHES = 10


class Row(NamedTuple):
    ids: list[int]
    words: list[int]  # the word that each piece belongs to
    tags: list[int]  # by word


def tag_words(pieces: Pieces, example: Example, tags: Mapping[str, int]) -> list[int]:
    result, pending, opened = [], sorted(example.spans, reverse=True), None
    for start, end in zip(pieces.starts, pieces.ends, strict=True):
        while pending and pending[-1].end <= start:
            pending.pop()
        if not pending or pending[-1].start >= end:
            result.append(tags[OUTSIDE] if example.is_trusted else UNMARKED)
        elif pending[-1].label == NO_TERM:
            result.append(tags[OUTSIDE])
        else:
            tag = f"{'I' if opened == pending[-1] else 'B'}-{pending[-1].label}"
            result.append(tags.get(tag, IGNORED))
            opened = pending[-1]
    return result


def _rows(model: Model, example: Example) -> Iterator[Row]:
    [pieces] = model.cutter.cut([example.text])
    tags = tag_words(pieces, example, {tag: n for n, tag in enumerate(model.tags)})
    words = np.searchsorted(pieces.firsts, range(len(pieces.ids)), "right") - 1
    for part in windows(len(pieces.ids)) if pieces.ids else ():
        own = words[part]
        yield Row(pieces.ids[part], (own - own[0]).tolist(), tags[own[0] : own[-1] + 1])


def _loss(
    model: Model, batch: Sequence[Row], tolerance: float, transitions: torch.Tensor | None
) -> torch.Tensor:
    def tensor(rows: Sequence[Sequence[int]]) -> torch.Tensor:
        return torch.from_numpy(batching.padded(rows, IGNORED)).to(logits.device)

    with pretrained.fast_arithmetic():
        logits = model.logits(model.cutter.inputs([row.ids for row in batch]))[:, 1:-1]
    words, wanted = tensor([row.words for row in batch]), tensor([row.tags for row in batch])
    owns = (words[:, None] == torch.arange(wanted.shape[1], device=words.device)[:, None]).float()
    by_word = owns @ logits / owns.sum(dim=2, keepdim=True).clamp(min=1)
    if transitions is not None:
        tags = torch.where(wanted == UNMARKED, model.tags.index(OUTSIDE), wanted)
        return crf_loss(by_word, tags, owns.sum(dim=2) > 0, transitions)
    losses = -by_word.log_softmax(dim=-1).gather(2, wanted.clamp(min=0)[..., None])[..., 0]
    if tolerance:
        # Generalised cross-entropy lets the model disbelieve an 'outside' that it is sure is wrong.
        tolerant = (1 - (-tolerance * losses).exp()) / tolerance
        losses = torch.where(wanted == UNMARKED, tolerant, losses)
    known = wanted != IGNORED
    return (losses * known).sum() / known.sum().clamp(min=1)


def train_tagger(
    model: Model,
    examples: Sequence[Example],
    names: Mapping[str, Sequence[str]],
    settings: LearningSettings,
    seed: int,
    progress: Progress = silent,
    decided: Sequence[Example] = (),
) -> list[float]:
    """Return the loss of each step. `names` are the ones to swap in, by type."""
    steps = min(
        settings.steps, math.ceil(settings.max_epochs * len(examples) / settings.batch_size)
    )
    draw = random.Random(seed)

    def stream() -> Iterator[Row]:
        while True:
            for example in draw.sample(examples, len(examples)):
                varied = swap_mentions(example, names, settings.swap_share, draw, decided)
                yield from _rows(model, varied)

    def batches() -> Iterator[list[Row]]:
        source = stream()
        while True:
            # Sentences of like length share a batch, so that little time goes into padding.
            pool = sorted(
                islice(source, POOLED_BATCHES * settings.batch_size), key=lambda row: len(row.words)
            )
            for first in draw.sample(range(0, len(pool), settings.batch_size), POOLED_BATCHES):
                yield pool[first : first + settings.batch_size]

    if not steps:
        return []
    transitions, tolerance = None, getattr(settings, "tolerance", 0)
    if settings.crf:
        transitions = torch.nn.Parameter(
            allowed_transitions(model.tags).to(model.transformer.device)
        )
    if settings.trained_layers:
        pretrained.freeze_all_but(model.transformer, settings.trained_layers)
    rate = settings.learning_rate
    losses = pretrained.optimise(
        model.transformer,
        (_loss(model, batch, tolerance, transitions) for batch in islice(batches(), steps)),
        steps,
        progress,
        rate=rate,
        piece_rate=rate * (settings.train_pieces and not settings.trained_layers),
        others=[] if transitions is None else [transitions],
    )
    if transitions is not None:
        model.transformer.config.update({TRANSITIONS: transitions.tolist()})
    return losses
