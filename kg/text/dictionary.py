"""Forward maximum matching: from the left, the longest term that is made of whole words."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache, partial
from itertools import accumulate, chain
from operator import itemgetter

from ahocorasick_rs import AhoCorasick, BytesAhoCorasick

from kg.text.code_mixing import NARROWED
from kg.text.keys import IN_A_WORD, is_acronym, language_of, term_key, tidy
from kg.text.spans import Span

# Each character maps to one character, so offsets into the folded text are the document's.
_FOLDING = (
    NARROWED
    | {code: " " for code in range(0x3001) if chr(code).isspace()}
    | {ord("İ"): "i", ord("µ"): "μ", ord("Σ"): "σ", ord("ς"): "σ"}
)
_UNUSUAL = re.compile(r"[^ -~]+")
_ASCII_FOLDING = bytes(range(128)).decode().translate(_FOLDING).lower().encode().ljust(256)
_BLANKING = bytes(code if re.match(rb"\w", bytes([code])) else ord(" ") for code in range(256))
REMEMBERED_SPELLINGS = 100_000
_SPACES = re.compile("  +")

Place = tuple[int, int]
_span = partial(tuple.__new__, Span)  # A third of the time that Span() takes.


class _Finder:
    """Finds the patterns where they begin and end with a word. It serves any script."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self.automaton = AhoCorasick(patterns, store_patterns=False)

    def places(self, text: str) -> list[Place]:
        found = self.automaton.find_matches_as_indexes(text, overlapping=True)
        return _whole_words(text, [(start, end) for _, start, end in found])


class _OutlineFinder:
    """Finds the same far faster in Latin text, and also places that differ in punctuation.

    It looks for outlines between blanks, so the many finds inside words never come up.
    """

    def __init__(self, patterns: Iterable[str]) -> None:
        outlines = dict.fromkeys(map(_outline, patterns))
        # A pattern that begins or ends with punctuation needs no blank there.
        self.before = bytes(not outline.startswith(b" ") for outline in outlines)
        self.after = bytes(not outline.endswith(b" ") for outline in outlines)
        self.automaton = BytesAhoCorasick(
            b" " * before + outline + b" " * after
            for before, outline, after in zip(self.before, outlines, self.after, strict=True)
        )

    def places(self, text: str) -> list[Place]:
        before, after, last = self.before, self.after, len(text) + 1
        found = self.automaton.find_matches_as_indexes(_outline(f" {text} "), overlapping=True)
        places = [
            (first - 1, beyond - 1)
            for pattern, start, end in found
            if (first := start + before[pattern]) and (beyond := end - after[pattern]) <= last
        ]
        return places if text.isascii() else _whole_words(text, places)


def _outline(text: str) -> bytes:
    """A blank for each character that is not part of an ASCII word."""
    return text.encode("ascii", "replace").translate(_BLANKING)


def _whole_words(text: str, places: list[Place]) -> list[Place]:
    in_a_word = IN_A_WORD.match
    return [(a, b) for a, b in places if not in_a_word(text, a) and not in_a_word(text, b)]


class Dictionary:
    def __init__(self, spellings: Iterable[str], hyphens_are_spaces: bool = False) -> None:
        self.hyphens_are_spaces = hyphens_are_spaces
        self.spellings: dict[str, list[str]] = {}
        for spelling in spellings:
            self.spellings.setdefault(tidy(self._fold(spelling)), []).append(spelling)
        self.spellings.pop("", None)
        self._finder = (_Finder if hyphens_are_spaces else _OutlineFinder)(self.spellings)
        # Few of a vocabulary's terms are ever met, and those again and again.
        self._key_for = lru_cache(REMEMBERED_SPELLINGS)(self._find_key)

    def _fold(self, text: str) -> str:
        if text.isascii():
            text = text.encode().translate(_ASCII_FOLDING).decode()
        else:
            text = _UNUSUAL.sub(lambda run: run[0].translate(_FOLDING), text).lower()
        return text.replace("-", " ") if self.hyphens_are_spaces else text

    @cached_property
    def _for_chinese(self) -> Dictionary:
        """OCR'd patents have a hyphen for each space in Latin text."""
        return Dictionary(chain.from_iterable(self.spellings.values()), hyphens_are_spaces=True)

    def _suited_to(self, text: str) -> Dictionary:
        is_chinese = not self.hyphens_are_spaces and language_of(text) == "zh"
        return self._for_chinese if is_chinese else self

    def match(self, text: str) -> Iterator[Span]:
        """Spans labelled with the key of their term."""
        own = self._suited_to(text)
        key_for, position = own._key_for, 0
        longest_first = sorted(own._places(own._fold(text)), reverse=True)
        for start, end in sorted(longest_first, key=itemgetter(0)):
            if start >= position and (key := key_for(text[start:end])):
                position = end
                yield _span((start, end, key))

    def everywhere(self, text: str) -> Iterator[Span]:
        """Every place where a term is written, also inside or across another."""
        own = self._suited_to(text)
        for start, end in sorted(own._places(own._fold(text)), key=itemgetter(1, 0)):
            if key := own._key_for(text[start:end]):
                yield Span(start, end, key)

    def _places(self, folded: str) -> list[Place]:
        """A run of spaces counts as one. Each round halves the runs."""
        pieces = folded.split("  ")
        if len(pieces) == 1:
            return self._finder.places(folded) if self.spellings else []
        gaps = list(accumulate([len(piece) + 1 for piece in pieces]))
        return [
            (start + bisect_right(gaps, start), end + bisect_left(gaps, end))
            for start, end in self._places(" ".join(pieces))
        ]

    def _find_key(self, written: str) -> str:
        """Case matters only where it tells a word from an acronym: 'was' and 'WAS'."""
        if not (spellings := self.spellings.get(_SPACES.sub(" ", self._fold(written)))):
            return ""
        key = term_key(written)
        if written in spellings or key in (keys := list(map(term_key, spellings))):
            return key
        return next((k for k in keys if not is_acronym(k) and not is_acronym(key)), "")
