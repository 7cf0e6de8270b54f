"""Abbreviations that a text defines, by the method of Schwartz and Hearst (2003)."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kg.text.spans import Span
from mlpipeline.ner.cleaning import is_function_word

_SHORT_FORM = re.compile(r"(?<=\s)\(([^\W_][\w-]{0,8}[^\W_])(?=\)|[,;] )")
_OXIDATION_STATE = re.compile(r" (II|III|VI|VII|VIII)$|um IV$")


class Definition(NamedTuple):
    short: Span
    long: Span


def find_definitions(text: str, sentence: Span) -> Iterator[Definition]:
    for match in _SHORT_FORM.finditer(text, sentence.start, sentence.end):
        short = match[1]
        if short[1:] == short[1:].lower() and not (short[0].isupper() and len(short) <= 4):
            continue
        if short.istitle() and is_function_word(short.lower()):  # 'As' and 'In' open sentences.
            continue
        before = text[max(sentence.start, match.start() - 300) : match.start()]
        end = match.start() - (len(before) - len(before.rstrip()))
        words = list(re.finditer(r"\S+", before.rstrip()))[-min(len(short) + 5, 2 * len(short)) :]
        window = before.rstrip()[words[0].start() :] if words else ""
        length = _initials_length(short, window)
        if not length and not _OXIDATION_STATE.search(f"{window} {short}"):
            length = _long_form_length(short, window)
        spelled_out = window[-length:].split()
        # More words than letters is nearly always a clause that happens to hold the letters.
        fits = sum(len(word) > 3 for word in spelled_out) <= len(short)
        if length > len(short) and fits and short not in spelled_out:
            yield Definition(Span(*match.span(1)), Span(end - length, end))


def _initials_length(short: str, window: str) -> int:
    """Tried first, because the letters of 'SRS' are also all in 'seizures'."""
    last = list(re.finditer(r"\S+", window))[-len(short) :]
    initials = "".join(word[0][0] for word in last)
    return len(window) - last[0].start() if initials.lower() == short.lower() else 0


def _long_form_length(short: str, window: str) -> int:
    """The window's shortest ending that has the letters in order, the first opening a word."""
    position = len(window)
    letters = [letter.lower() for letter in short if letter.isalnum()]
    for index in reversed(range(len(letters))):
        position -= 1
        while position >= 0 and (
            window[position].lower() != letters[index]
            or (index == 0 and position > 0 and window[position - 1].isalnum())
        ):
            position -= 1
        if position < 0:
            return 0
    return len(re.split(r"\s", window[:position])[-1]) + len(window) - position
