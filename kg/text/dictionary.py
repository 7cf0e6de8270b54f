"""Forward maximum matching: from the left, the longest term that is made of whole words."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import chain

from ahocorasick_rs import AhoCorasick

from kg.text.code_mixing import NARROWED
from kg.text.keys import IN_A_WORD, is_acronym, language_of, term_key, tidy
from kg.text.spans import Span

# Each character maps to one character, so offsets into the folded text are the document's.
_FOLDING = (
    NARROWED
    | {code: " " for code in range(0x3001) if chr(code).isspace()}
    | {ord("İ"): "i", ord("µ"): "μ", ord("Σ"): "σ", ord("ς"): "σ"}
)
REMEMBERED_SPELLINGS = 100_000
_SPACES = re.compile("  +")


class Dictionary:
    def __init__(self, spellings: Iterable[str], hyphens_are_spaces: bool = False) -> None:
        alike: dict[str, list[str]] = {}
        self.hyphens_are_spaces = hyphens_are_spaces
        for spelling in spellings:
            alike.setdefault(tidy(self._fold(spelling)), []).append(spelling)
        alike.pop("", None)
        self.spellings = list(alike.values())
        self.automaton = AhoCorasick(list(alike), store_patterns=False)
        # Few of a vocabulary's terms are ever met, and those again and again.
        self._key_for = lru_cache(REMEMBERED_SPELLINGS)(self._find_key)

    def _fold(self, text: str) -> str:
        is_plain = text.isascii() and text.isprintable()
        folded = (text if is_plain else text.translate(_FOLDING)).lower()
        return folded.replace("-", " ") if self.hyphens_are_spaces else folded

    @cached_property
    def _for_chinese(self) -> Dictionary:
        """OCR'd patents have a hyphen for each space in Latin text."""
        return Dictionary(chain.from_iterable(self.spellings), hyphens_are_spaces=True)

    def _suited_to(self, text: str) -> Dictionary:
        is_chinese = not text.isascii() and language_of(text) == "zh"
        return self._for_chinese if is_chinese and not self.hyphens_are_spaces else self

    def match(self, text: str) -> Iterator[Span]:
        """Spans labelled with the key of their term."""
        own = self._suited_to(text)
        position = 0
        for start, end, pattern in sorted(own._whole_words(text), key=lambda m: (m[0], -m[1])):
            if start >= position and (key := own._key_for(text[start:end], pattern)):
                position = end
                yield Span(start, end, key)

    def everywhere(self, text: str) -> Iterator[Span]:
        """Every place where a term is written, also inside or across another."""
        own = self._suited_to(text)
        for start, end, pattern in own._whole_words(text):
            if key := own._key_for(text[start:end], pattern):
                yield Span(start, end, key)

    def _whole_words(self, text: str) -> Iterator[tuple[int, int, int]]:
        if not self.spellings:
            return
        folded = self._fold(text)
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
