"""What a document head knows of each word besides its vector."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from kg.text.code_mixing import HAS_HAN, NARROWED, glosses, slip_key
from kg.text.spans import Span
from mlpipeline.ner.cleaning import is_everyday_word
from mlpipeline.ner.silver import GENE, PROTEIN, Silver
from mlpipeline.ner.tagger import States

HINT_TYPES = 8
_SHAPES = [
    re.compile(pattern)
    for pattern in (
        *(HAS_HAN.pattern, r"\d+", r"\W", r"[ACGTUacgtu]{8,}", "[A-Z]", "[a-z]", "[α-ωΑ-Ω]"),
        *("[A-Z]+", "[a-z]+", "[A-Z][a-z]+", r"[A-Z]\d+", r"[A-Z]+\d+[A-Z\d]*", r"[a-z]+\d+"),
        *(r"\d+[A-Za-z]+", r"[a-z]+[A-Z]\w*", r"[A-Z]+[a-z]\d*", r"[A-Z][a-z]+[A-Z\d]\w*", ".*"),
    )
]
_LENGTHS, _COUNTS = (2, 3, 4, 5, 7, 10, 20), (2, 3, 6, 12, 30, 80)
HINTS, SILVER = HINT_TYPES * 4, 3 * 4
_SIZES = [len(_SHAPES), len(_LENGTHS) + 1, len(_COUNTS) + 1, 2, 2, 2]
WIDTH = sum(_SIZES) + SILVER + HINTS


LONGEST_NAME = 16  # in words, of which a Chinese character is one
SPAN_WIDTH = 5


class Features(NamedTuple):
    flags: np.ndarray  # a row of WIDTH for each word
    alike: np.ndarray  # each word's row of `around`, which it shares with those written alike
    around: np.ndarray  # the mean vectors of the words before and after them
    is_latin: np.ndarray
    repeats: np.ndarray  # by first word and length, SPAN_WIDTH figures on how that string repeats
    silver: list[Span]


@cache
def _shape(word: str) -> int:
    return next(n for n, pattern in enumerate(_SHAPES) if pattern.fullmatch(word))


class Hints:
    """The vocabularies' names, each with its types."""

    def __init__(self, types_of: Mapping[str, Sequence[str]]) -> None:
        self.types_of = types_of
        usual = Counter(type_ for own in types_of.values() for type_ in own).most_common(HINT_TYPES)
        self.numbers = {type_: n for n, (type_, _) in enumerate(usual)}

    @cached_property
    def silver(self) -> Silver:
        return Silver(self.types_of)

    def flags(self, text: str, states: States, silver: Iterable[Span]) -> np.ndarray:
        kinds = {GENE: 1, PROTEIN: 2}
        labelled = ((*span[:2], kinds.get(span.label, 0)) for span in silver)
        matched = (
            (start, end, self.numbers[type_])
            for start, end, key in self.silver.dictionary.match(text)
            for type_ in self.types_of[key]
            if type_ in self.numbers
        )
        return np.hstack([_placed(labelled, states, SILVER), _placed(matched, states, HINTS)])


def _placed(spans: Iterable[tuple[int, int, int]], states: States, width: int) -> np.ndarray:
    """For each kind of span, whether a word begins, continues, ends or is the whole of one."""
    flags = np.zeros((len(states.starts), width), bool)
    for start, end, kind in spans:
        first, after = np.searchsorted(states.starts, [start, end])
        if first < after:
            places = [3] if after - first == 1 else [0, *[1] * (after - first - 2), 2]
            flags[np.arange(first, after), 4 * kind + np.array(places)] = True
    return flags


def features_of(text: str, states: States, hints: Hints) -> Features:
    narrow, silver = text.translate(NARROWED), hints.silver.labels(text)
    ends = list(zip(states.starts.tolist(), states.ends.tolist(), strict=True))
    words = [narrow[start:end] for start, end in ends]
    keys = {word: slip_key(word) for word in set(words) if len(word) > 1 and not word.isdigit()}
    # A character, a digit or a sign is only like itself between the same neighbours.
    written = [
        keys.get(word) or f" {narrow[max(start - 1, 0) : end + 1]}"
        for word, (start, end) in zip(words, ends, strict=True)
    ]
    _, alike, counts = np.unique(written, return_inverse=True, return_counts=True)
    glossed = {slip_key(narrow[span.start : span.end]) for _, span in glosses(text)}
    columns = [
        list(map(_shape, words)),
        np.digitize(states.ends - states.starts, _LENGTHS),
        np.digitize(counts, _COUNTS)[alike],
        [key in glossed for key in written],
        [word in keys and is_everyday_word(word.lower()) for word in words],
        states.opens_sentence,
    ]
    flags = [np.eye(n, dtype=bool)[np.array(c, int)] for n, c in zip(_SIZES, columns, strict=True)]
    is_latin = np.array([word in keys for word in words], bool)
    # All other words share the first row, which is empty.
    _, rows = np.unique(np.append(-1, np.where(is_latin, alike, -1)), return_inverse=True)
    shares = (is_latin / counts[alike]).astype(np.float32)
    means = sparse.csr_array((shares, (rows[1:], range(len(alike)))), (rows.max() + 1, len(alike)))
    values = states.values.astype(np.float32)
    around = np.hstack([means @ np.roll(values, step, axis=0) for step in (1, -1)])
    return Features(
        np.hstack([*flags, hints.flags(text, states, silver)]),
        rows[1:],
        around.astype(np.float16),
        is_latin,
        _repeats(np.unique(words, return_inverse=True)[1]),
        silver,
    )


def _repeats(words: np.ndarray) -> np.ndarray:
    """A name comes again and again between different words; a part of one has the same ones."""
    counts, string = [], words
    for length in range(1, LONGEST_NAME + 2):
        _, string, count = np.unique(string, return_inverse=True, return_counts=True)
        counts.append(count[string])
        string = string * len(words) + np.roll(words, -length)
    own, longer = np.stack(counts[:-1], axis=1), np.stack(counts[1:], axis=1)
    stays = [(extended - 1) / own for extended in (np.roll(longer, 1, axis=0), longer)]
    figures = [np.log(own) / 3, own > 1, *stays, np.maximum(*stays)]
    return np.stack(figures, 2).astype(np.float16)
