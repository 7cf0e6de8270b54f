"""Finds where any of many phrases may be written, in many texts at once.

A token is a word, or any other single character but a space. Each character has a random number,
each token one made of its characters', and a run of tokens has their sum. A run whose sum is a
phrase's is a find: every place of a phrase is one, and so are a few that the caller must rule out.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from hashlib import blake2s
from itertools import pairwise

import numpy as np

from kg.text.keys import IN_A_WORD

# So few that a batch's arrays stay in the processor's cache.
BATCH_CHARACTERS = 60_000
SLOTS_PER_TOKEN = 8
_UNKNOWN = 2**32 - 1
_GOES_ON, _ENDS = 1, 2

Fold = Callable[[str], str]
Place = tuple[int, int]


def batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        if (size := size + len(text)) >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@cache
def _numbers_met(fold: Fold) -> np.ndarray:
    return np.full(0x110000, _UNKNOWN, np.uint32)


def _number(character: str) -> int:
    """Zero for a space, and odd for a character of a word."""
    if character == " ":
        return 0
    drawn = int.from_bytes(blake2s(ord(character).to_bytes(4), digest_size=4).digest())
    return drawn & ~7 | 2 | bool(IN_A_WORD.match(character * 2, 1))


class _Tokens:
    """Of the texts written one after another, with a space before each and after the last."""

    def __init__(self, texts: Sequence[str], fold: Fold) -> None:
        joined = " ".join(["", *texts, ""]).encode("utf-32-le", "surrogatepass")
        codes, known = np.frombuffer(joined, "<u4"), _numbers_met(fold)
        if (numbers := known.take(codes)).max() == _UNKNOWN:
            for code in np.unique(codes[numbers == _UNKNOWN]).tolist():
                known[code] = _number(fold(chr(code)))
            numbers = known.take(codes)
        is_solid, in_word = numbers != 0, (numbers.astype(np.uint8) & 1).view(bool)
        is_edge = ~(in_word[:-1] & in_word[1:])
        # Offsets do not count the first space.
        self.starts = (is_edge & is_solid[1:]).nonzero()[0]
        self.ends = (is_edge & is_solid[:-1]).nonzero()[0]
        # The first and last characters count apart, or 'and' would be found for 'DNA'.
        self.numbers = numbers[1:].take(self.starts) * (numbers.take(self.ends) >> 1 | 1)
        self.numbers += np.add.reduceat(numbers[1:], self.starts, dtype=np.uint32)
        self.text_starts = np.array([0, *(len(text) + 1 for text in texts)]).cumsum()


class Sieve:
    def __init__(self, phrases: Iterable[str], fold: Fold) -> None:
        """`fold` gives the one character that stands for a character. No phrase may be blank."""
        self.fold = fold
        unfinished, whole = [np.zeros(0, np.uint32)], [np.array([_UNKNOWN], np.uint32)]
        for batch in batches(phrases):
            tokens = _Tokens(batch, fold)
            firsts = tokens.starts.searchsorted(tokens.text_starts)
            sums = tokens.numbers.cumsum(dtype=np.uint32)
            sums -= (sums - tokens.numbers)[firsts[:-1]].repeat(np.diff(firsts))
            whole.append(sums[firsts[1:] - 1])
            unfinished.append(np.delete(sums, firsts[1:] - 1))
        self.whole, begun = np.sort(np.concatenate(whole)), np.concatenate(unfinished)
        bits = max((SLOTS_PER_TOKEN * (len(self.whole) + len(begun))).bit_length(), 10)
        self.shift, self.slots = 32 - bits, np.zeros(2**bits, np.uint8)
        self.slots[begun >> self.shift] = _GOES_ON
        self.slots[self.whole >> self.shift] |= _ENDS

    def places(self, texts: Sequence[str]) -> list[list[Place]]:
        """Each text's finds, from the left, and the longest first."""
        tokens = _Tokens(texts, self.fold)
        first, last = self._runs(tokens)
        starts, ends = tokens.starts[first], tokens.ends[last]
        owners = tokens.text_starts.searchsorted(starts, "right")
        inside = (ends < tokens.text_starts[owners]).nonzero()[0]
        order = inside[np.lexsort((-ends[inside], starts[inside]))]
        starts, ends, offsets = starts[order], ends[order], tokens.text_starts[owners[order] - 1]
        found = list(zip((starts - offsets).tolist(), (ends - offsets).tolist(), strict=True))
        return [found[a:b] for a, b in pairwise(starts.searchsorted(tokens.text_starts).tolist())]

    def _runs(self, tokens: _Tokens) -> tuple[np.ndarray, np.ndarray]:
        """The first and last token of each find. Runs grow while some phrase begins so."""
        numbers, found = tokens.numbers, [np.zeros((3, 0), np.int64)]
        first, sums, length = np.arange(len(numbers)), numbers, 1
        while len(first):
            flags = self.slots.take(sums >> self.shift)
            ending = (flags >= _ENDS).nonzero()[0]
            found.append(np.array([first[ending], first[ending] + length - 1, sums[ending]]))
            fitting = first.searchsorted(len(numbers) - length)
            growing = (flags[:fitting] & _GOES_ON).view(bool).nonzero()[0]
            first = first.take(growing)
            sums = sums.take(growing) + numbers[length:].take(first)
            length += 1
        first, last, sums = np.concatenate(found, axis=1)
        is_found = self.whole[self.whole.searchsorted(sums.astype(np.uint32))] == sums
        return first[is_found], last[is_found]
