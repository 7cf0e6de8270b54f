"""Trains the tagger on labelled sentences."""

import math
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import torch

from kg.text.spans import Span, clusters
from mlpipeline import pretrained
from mlpipeline.config import TaggerSettings
from mlpipeline.ner.tagger import OUTSIDE, Tagger, Tokens, windows
from mlpipeline.progress import Progress, silent

IGNORED = -100
POOLED_BATCHES = 10


class Example(NamedTuple):
    text: str
    spans: list[Span]


def examples_in(text: str, sentences: Sequence[Span], spans: Sequence[Span]) -> Iterator[Example]:
    """Each sentence with its spans. A span joins the sentences that it crosses."""
    for cluster in clusters([*sentences, *spans]):
        start, end = cluster[0].start, max(each.end for each in cluster)
        yield Example(text[start:end], [each.shifted(-start) for each in cluster if each.label])


def sample_per_term(examples: Sequence[Example], count: int, seed: int) -> list[Example]:
    """Up to `count` sentences for each term, so that the model learns contexts, not names."""
    chosen, seen = [], Counter[str]()
    for example in random.Random(seed).sample(examples, len(examples)):
        names = {example.text[span.start : span.end].lower() for span in example.spans}
        if any(seen[name] < count for name in names):
            seen.update(names)
            chosen.append(example)
    return chosen


def swap_mentions(
    example: Example, names: Mapping[str, Sequence[str]], share: float, draw: random.Random
) -> Example:
    """Put other names of the same type in place of some mentions.

    A corpus holds few of a vocabulary's names. This shows the tagger what the rest look like.
    """
    text, spans, position = "", [], 0
    for start, end, label in example.spans:
        swapped = names.get(label) and draw.random() < share
        name = draw.choice(names[label]) if swapped else example.text[start:end]
        text += example.text[position:start]
        spans.append(Span(len(text), len(text) + len(name), label))
        text, position = text + name, end
    return Example(text + example.text[position:], spans)


def tag_tokens(tokens: Tokens, spans: Sequence[Span], tags: Mapping[str, int]) -> list[int]:
    """A tag for the first piece of each word; the other pieces are not learned from."""
    result, pending, opened = [], sorted(spans, reverse=True), None
    for index, (start, end) in enumerate(tokens.offsets):
        while pending and pending[-1].end <= start:
            pending.pop()
        if index and tokens.words[index] == tokens.words[index - 1]:
            result.append(IGNORED)
        elif pending and pending[-1].start < end:
            result.append(tags[f"{'I' if opened == pending[-1] else 'B'}-{pending[-1].label}"])
            opened = pending[-1]
        else:
            result.append(tags[OUTSIDE])
    return result


def train_tagger(
    tagger: Tagger,
    examples: Sequence[Example],
    names: Mapping[str, Sequence[str]],
    settings: TaggerSettings,
    seed: int,
    progress: Progress = silent,
) -> list[float]:
    """Return the loss of each step. `names` are the ones to swap in, by type."""
    steps = min(
        settings.steps, math.ceil(settings.max_epochs * len(examples) / settings.batch_size)
    )
    draw, tags = random.Random(seed), {tag: index for index, tag in enumerate(tagger.tags)}

    def stream() -> Iterator[tuple[list[int], list[int]]]:
        while True:
            for original in draw.sample(examples, len(examples)):
                example = swap_mentions(original, names, settings.swap_share, draw)
                [tokens] = tagger.tokenize([example.text])
                labels = tag_tokens(tokens, example.spans, tags)
                yield from ((tokens.ids[part], labels[part]) for part in windows(len(labels)))

    def batches() -> Iterator[list[tuple[list[int], list[int]]]]:
        source = stream()
        while True:
            # Sentences of like length share a batch, so that little time goes into padding.
            pool = sorted(
                islice(source, POOLED_BATCHES * settings.batch_size), key=lambda row: len(row[0])
            )
            for first in draw.sample(range(0, len(pool), settings.batch_size), POOLED_BATCHES):
                yield pool[first : first + settings.batch_size]

    def losses() -> Iterator[torch.Tensor]:
        for batch in islice(batches(), steps):
            logits = tagger.logits([ids for ids, _ in batch])
            wanted = pretrained.pad([labels for _, labels in batch], IGNORED, logits.device)
            yield torch.nn.functional.cross_entropy(
                logits.flatten(0, 1), wanted.flatten(), ignore_index=IGNORED
            )

    if not steps:
        return []
    rate = settings.learning_rate
    return pretrained.optimise(tagger.model, losses(), steps, progress, rate=rate, piece_rate=rate)
