"""Trains a document head on the vectors of labelled documents."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from mlpipeline.config import GoldTaggerSettings
from mlpipeline.ner import features
from mlpipeline.ner.decoding import within
from mlpipeline.ner.examples import Example
from mlpipeline.ner.features import LONGEST_NAME, Features, Hints, features_of
from mlpipeline.ner.head import DocumentHead, Inputs, inputs_for
from mlpipeline.ner.silver import Names
from mlpipeline.ner.tagger import States
from mlpipeline.progress import Progress, loss_listener

WINDOW_WORDS = 64
IGNORED = -1
# The share of windows that are drawn from anywhere, and not around a mention.
ANYWHERE = 0.4
# A name written n times in a document counts as n to the power of 1 minus this.
REPEAT_DISCOUNT = 0.5
# A Latin name's own vector says little, and would be learned by heart, so it is mostly hidden.
HIDDEN_WORDS, HIDDEN_LATIN, HIDDEN_AROUND, HIDDEN_HINTS = 0.1, 0.6, 0.5, 0.1
RATE, DECAY, AVERAGING = 2e-3, 0.1, 0.99


class Labelled(NamedTuple):
    values: np.ndarray
    features: Features
    wanted: np.ndarray  # by first word and length: 0, or a type's number from 1
    chances: np.ndarray  # that a window is drawn around each word


def _labelled(example: Example, states: States, types: Sequence[str], hints: Hints) -> Labelled:
    wanted = np.zeros((len(states.starts), LONGEST_NAME), np.int8)
    chances, text = np.zeros(len(wanted)), example.text
    counts = Counter(text[span.start : span.end] for span in example.mentions)
    for span in example.mentions:
        words = within(states, span)
        if 0 < words.stop - words.start <= LONGEST_NAME:
            wanted[words.start, words.stop - words.start - 1] = 1 + types.index(span.label)
            chances[words.start] = counts[text[span.start : span.end]] ** -REPEAT_DISCOUNT
    return Labelled(states.values, features_of(text, states, hints), wanted, chances)


def _window(document: Labelled, part: slice) -> list[torch.Tensor]:
    own, around, flags, repeats = inputs_for(document.values, document.features, part)
    is_latin = torch.from_numpy(document.features.is_latin[part])
    own *= (torch.rand(len(own)) > torch.where(is_latin, HIDDEN_LATIN, HIDDEN_WORDS))[:, None]
    around *= torch.rand(1) > HIDDEN_AROUND
    flags[:, -features.HINTS :] *= torch.rand(1) > HIDDEN_HINTS
    wanted = torch.from_numpy(document.wanted[part]).long()
    ends = torch.arange(len(wanted))[:, None] + torch.arange(LONGEST_NAME)
    return [own, around, flags, repeats, wanted.masked_fill(ends >= len(wanted), IGNORED)]


def _batches(documents: Sequence[Labelled], size: int, seed: int) -> Iterator[list[torch.Tensor]]:
    draw, firsts = np.random.default_rng(seed), np.cumsum([0, *(len(d.wanted) for d in documents)])
    around = np.concatenate([each.chances for each in documents])
    bounds = np.cumsum((1 - ANYWHERE) * around / max(around.sum(), 1) + ANYWHERE / len(around))
    while True:
        windows = []
        for place in np.searchsorted(bounds, draw.random(size) * bounds[-1]):
            n = firsts.searchsorted(place, "right") - 1
            first = max(place - firsts[n] - draw.integers(WINDOW_WORDS), 0)
            windows.append(_window(documents[n], slice(first, first + WINDOW_WORDS)))
        *given, wanted = map(list, zip(*windows, strict=True))
        yield [*(pad_sequence(own, True) for own in given), pad_sequence(wanted, True, IGNORED)]


def train_head(
    documents: Sequence[tuple[Example, States]],
    types: Sequence[str],
    names: Names,
    label_of: Mapping[str, str],
    settings: GoldTaggerSettings,
    seed: int,
    progress: Progress,
) -> tuple[DocumentHead, list[float]]:
    """Also returns the loss of each step. Each example is a whole document."""
    torch.manual_seed(seed)
    number_of = {type_: types.index(label) for type_, label in label_of.items()}
    head = DocumentHead(documents[0][1].values.shape[1], len(types), names, number_of)
    labelled = [_labelled(*each, types, head.hints) for each in documents if len(each[1].starts)]
    mentions = sum(len(example.mentions) for example, _ in documents)
    steps = min(settings.steps, math.ceil(settings.max_epochs * mentions / settings.batch_size))
    optimiser = torch.optim.AdamW(head.parameters(), RATE, weight_decay=DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.1, steps)
    memory = min(AVERAGING, steps / (steps + 8))
    averaged = AveragedModel(_weights(head), multi_avg_fn=get_ema_multi_avg_fn(memory))
    losses: list[float] = []
    for *given, wanted in islice(_batches(labelled, settings.batch_size, seed), steps):
        scores = head.train()(Inputs(*given))
        loss = LONGEST_NAME * cross_entropy(
            scores.flatten(0, 2), wanted.flatten(), ignore_index=IGNORED
        )
        loss.backward()
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        averaged.update_parameters(head)
        losses.append(round(loss.item(), 4))
        loss_listener.get()(losses[-1])
        progress(len(losses), steps)
    for own, mean in zip(head.parameters(), averaged.module.parameters(), strict=True):
        own.data = mean.data
    return head, losses


def _weights(head: DocumentHead) -> torch.nn.Module:
    """Without the hints, which are too large to copy."""
    return torch.nn.ParameterList(head.parameters())
