"""Forward maximum matching: from the left, the longest term that is made of whole words."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache, partial
from itertools import chain, groupby
from operator import itemgetter

from kg.text.code_mixing import NARROWED
from kg.text.keys import is_acronym, language_of, term_key, tidy
from kg.text.sieve import Place, Sieve, batches
from kg.text.spans import Span

# Each character maps to one character, so offsets into the folded text are the document's.
_FOLDING = (
    NARROWED
    | {code: " " for code in range(0x3001) if chr(code).isspace()}
    | {ord("İ"): "i", ord("µ"): "μ", ord("Σ"): "σ", ord("ς"): "σ"}
)
REMEMBERED_SPELLINGS = 100_000
_span = partial(tuple.__new__, Span)  # Far quicker than Span(), and matches are many.


def _fold(text: str) -> str:
    is_plain = text.isascii() and text.isprintable()
    return (text if is_plain else text.translate(_FOLDING)).lower()


def _fold_hyphens_too(text: str) -> str:
    return _fold(text).replace("-", " ")


class Dictionary:
    def __init__(self, spellings: Iterable[str], hyphens_are_spaces: bool = False) -> None:
        self.hyphens_are_spaces = hyphens_are_spaces
        self._fold = _fold_hyphens_too if hyphens_are_spaces else _fold
        self.spellings: dict[str, list[str]] = {}
        for spelling in spellings:
            self.spellings.setdefault(tidy(self._fold(spelling)), []).append(spelling)
        self.spellings.pop("", None)
        self._sieve = Sieve(self.spellings, self._fold)
        # Few of a vocabulary's terms are ever met, and those again and again.
        self._key_for = lru_cache(REMEMBERED_SPELLINGS)(self._find_key)

    @cached_property
    def _for_chinese(self) -> Dictionary:
        """OCR'd patents have a hyphen for each space in Latin text."""
        return Dictionary(chain.from_iterable(self.spellings.values()), hyphens_are_spaces=True)

    def _suited_to(self, text: str) -> Dictionary:
        is_chinese = not self.hyphens_are_spaces and language_of(text) == "zh"
        return self._for_chinese if is_chinese else self

    def match(self, text: str) -> Iterator[Span]:
        """Spans labelled with the key of their term."""
        return chain.from_iterable(self.match_each([text]))

    def match_each(self, texts: Iterable[str]) -> Iterator[list[Span]]:
        """Each text's matches, several times faster than one at a time. It reads a little ahead."""
        for own, alike in groupby(texts, self._suited_to):
            for batch in batches(alike):
                yield from map(own._longest, batch, own._sieve.places(batch), strict=True)

    def _longest(self, text: str, places: list[Place]) -> list[Span]:
        spans, position, key_for = [], 0, self._key_for
        for start, end in places:
            if start >= position and (key := key_for(text[start:end])):
                position = end
                spans.append(_span((start, end, key)))
        return spans

    def everywhere(self, text: str) -> Iterator[Span]:
        """Every place where a term is written, also inside or across another."""
        if not self.spellings:
            return
        own = self._suited_to(text)
        for start, end in sorted(own._sieve.places([text])[0], key=itemgetter(1)):
            if key := own._key_for(text[start:end]):
                yield Span(start, end, key)

    def _find_key(self, written: str) -> str:
        """Case matters only where it tells a word from an acronym: 'was' and 'WAS'."""
        if not (spellings := self.spellings.get(tidy(self._fold(written)))):
            return ""
        key = term_key(written)
        if written in spellings or key in (keys := list(map(term_key, spellings))):
            return key
        return next((k for k in keys if not is_acronym(k) and not is_acronym(key)), "")
