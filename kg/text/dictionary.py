"""Forward maximum matching: from the left, the longest term that is made of whole words."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ahocorasick_rs import AhoCorasick

from kg.text.keys import IN_A_WORD, PUNCTUATION, is_acronym, term_key, tidy
from kg.text.spans import Span

# Each character maps to one character, so offsets into the folded text are the document's.
_FOLDING = (
    PUNCTUATION
    | {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
    | {code: " " for code in range(0x3001) if chr(code).isspace()}
    | {ord("İ"): "i", ord("µ"): "μ", ord("Σ"): "σ", ord("ς"): "σ"}
)
REMEMBERED_SPELLINGS = 100_000
_SPACES = re.compile("  +")


def _fold(text: str) -> str:
    is_plain = text.isascii() and text.isprintable()
    return (text if is_plain else text.translate(_FOLDING)).lower()


class Dictionary:
    def __init__(self, spellings: Iterable[str]) -> None:
        alike: dict[str, list[str]] = {}
        for spelling in spellings:
            alike.setdefault(tidy(_fold(spelling)), []).append(spelling)
        alike.pop("", None)
        self.spellings = list(alike.values())
        self.automaton = AhoCorasick(list(alike), store_patterns=False)
        # Few of a vocabulary's terms are ever met, and those again and again.
        self._key_for = lru_cache(REMEMBERED_SPELLINGS)(self._find_key)

    def match(self, text: str) -> Iterator[Span]:
        """Spans labelled with the key of their term."""
        position = 0
        for start, end, pattern in sorted(self._whole_words(text), key=lambda m: (m[0], -m[1])):
            if start >= position and (key := self._key_for(text[start:end], pattern)):
                position = end
                yield Span(start, end, key)

    def everywhere(self, text: str) -> Iterator[Span]:
        """Every place where a term is written, also inside or across another."""
        for start, end, pattern in self._whole_words(text):
            if key := self._key_for(text[start:end], pattern):
                yield Span(start, end, key)

    def _whole_words(self, text: str) -> Iterator[tuple[int, int, int]]:
        if not self.spellings:
            return
        folded = _fold(text)
        places, removed = [0], [0]
        for run in _SPACES.finditer(folded):
            places.append(run.start() + 1 - removed[-1])
            removed.append(removed[-1] + len(run[0]) - 1)
        folded = _SPACES.sub(" ", folded)
        for pattern, start, end in self.automaton.find_matches_as_indexes(folded, overlapping=True):
            if not IN_A_WORD.match(folded, start) and not IN_A_WORD.match(folded, end):
                yield (
                    start + removed[bisect_right(places, start) - 1],
                    end + removed[bisect_right(places, end - 1) - 1],
                    pattern,
                )

    def _find_key(self, written: str, pattern: int) -> str:
        """Case matters only where it tells a word from an acronym: 'was' and 'WAS'."""
        key, keys = term_key(written), list(map(term_key, self.spellings[pattern]))
        if key in keys:
            return key
        return next((k for k in keys if not is_acronym(k) and not is_acronym(key)), "")
