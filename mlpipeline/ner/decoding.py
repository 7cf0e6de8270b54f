"""From the chances of a text's words to predicted terms."""

from typing import NamedTuple

import numpy as np

from kg.text.spans import Span
from mlpipeline.ner.tagger import States, Words

LIKELY = 0.5


class Prediction(NamedTuple):
    start: int
    end: int
    label: str
    confidence: float

    @property
    def span(self) -> Span:
        return Span(self.start, self.end, self.label)


def consistent(text: str, words: Words, weight: float) -> Words:
    """Move each word's chance of being outside a term towards that of its repeats in the text."""
    if not weight or not len(words.starts):
        return words
    numbers: dict[str | int, int] = {}
    ends = zip(words.starts.tolist(), words.ends.tolist(), strict=True)
    alike = [
        numbers.setdefault(
            text[start:end].lower() if text[start].isalpha() else start, len(numbers)
        )
        for start, end in ends
    ]
    chances = words.chances.copy()
    usual = np.bincount(alike, chances[:, 0]) / np.bincount(alike)
    chances[:, 0] += weight * (usual[alike] - chances[:, 0])
    return words._replace(chances=chances)


def decode(words: Words, types: list[str], least: float = LIKELY) -> list[Prediction]:
    """Whole words only. Types do not compete with 'outside': an unsure type is still a term."""
    chances = words.chances
    inside = 1 - chances[:, 0] > least
    continues = (
        inside & (chances[:, 2] > chances[:, 1]) & np.roll(inside, 1) & ~words.opens_sentence
    )
    firsts = np.flatnonzero(inside & ~continues)
    lasts = np.flatnonzero(inside & ~np.roll(continues, -1))
    totals = np.concatenate([np.zeros((1, chances.shape[1])), chances.cumsum(axis=0, dtype=float)])
    means = (totals[lasts + 1] - totals[firsts]) / (lasts + 1 - firsts)[:, None]
    return [
        Prediction(start, end, types[type_], confidence)
        for start, end, type_, confidence in zip(
            words.starts[firsts].tolist(),
            words.ends[lasts].tolist(),
            means[:, 3:].argmax(axis=1).tolist(),
            (1 - means[:, 0]).tolist(),
            strict=True,
        )
    ]


def within(words: Words | States, span: Span) -> slice:
    first = int(np.searchsorted(words.ends, span.start, "right"))
    return slice(first, int(np.searchsorted(words.starts, span.end)))


def likely_mistakes(words: Words, span: Span) -> float:
    """How many of the span's words can be expected to have the wrong tag."""
    return float((1 - words.chances[within(words, span), :3].max(axis=1)).sum())
