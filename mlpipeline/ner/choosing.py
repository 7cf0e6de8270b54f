"""From a head's chances for every stretch of words to names that do not overlap."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from kg.text.spans import Span
from mlpipeline.ner.decoding import within
from mlpipeline.ner.tagger import States

WORTH_A_LOOK = 0.03
# How far a silver label is believed against the head.
SILVER_WEIGHT = 0.45


class Chosen(NamedTuple):
    first: int
    after: int
    chances: np.ndarray  # by type


def _best(chances: np.ndarray) -> list[Chosen]:
    totals, taken, kept = chances.sum(axis=2), np.zeros(len(chances), bool), []
    places = np.argwhere(totals > WORTH_A_LOOK).tolist()
    for first, n in sorted(places, key=lambda place: -totals[*place]):
        if (after := first + n + 1) <= len(taken) and not taken[first:after].any():
            taken[first:after] = True
            kept.append(Chosen(first, after, chances[first, n].copy()))
    return kept


def choose(
    states: States, chances: np.ndarray, silver: Iterable[Span], number_of: Mapping[str, int]
) -> list[Chosen]:
    """`chances` are by first word, length and type; `number_of` gives a silver label's type."""
    for span in silver:
        words = within(states, span)
        if span.label in number_of and 0 < (length := words.stop - words.start) <= chances.shape[1]:
            chances[words.start, length - 1] *= 1 - SILVER_WEIGHT
            chances[words.start, length - 1, number_of[span.label]] += SILVER_WEIGHT
    return _best(chances)


def tag_scores(chosen: Iterable[Chosen], words: int, types: int) -> np.ndarray:
    """In the order of `tags_for`. The odds are doubled, since new documents' names look unsure."""
    chances = np.full((words, 1 + 2 * types), 1e-6, np.float32)
    chances[:, 0] = 1
    for first, after, own in chosen:
        chances[first:after, 0] = max(1 - own.sum(), 1e-6)
        chances[first, 1::2] += 2 * own
        chances[first + 1 : after, 2::2] += 2 * own
    return np.log(chances)
