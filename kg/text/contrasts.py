"""Small differences that change a term's meaning, and so forbid an automatic merge."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from kg.text.keys import words

_NUMERALS = [
    "i one first",
    "ii two second",
    "iii three third",
    "iv four fourth",
    "v five fifth",
    "vi six sixth",
    "vii seven seventh",
    "viii eight eighth",
    "ix nine ninth",
    "ten tenth",
    "xi eleven eleventh",
    "xii twelve twelfth",
    "xiii",
]
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξοπρστυφχψω"
}
_SPELLINGS = _GREEK | {
    name: str(number) for number, names in enumerate(_NUMERALS, 1) for name in names.split()
}
_GREEK_NAMES = frozenset(_GREEK.values())
_ORDINAL_ENDINGS = frozenset({"st", "nd", "rd", "th"})
_FILLERS = frozenset({"of", "the", "in", "type", "an"})
_SIDES = frozenset({"left", "right", "bilateral", "unilateral", "左", "右"})
_NEGATIONS = frozenset({"no", "not", "non", "without", "非", "无"})
_NEGATING_PREFIXES = ("non", "un", "in", "im", "ir", "a", "an", "anti")
_RAISED = re.compile(r"hyper|increase|elevat|high$|excess")
_LOWERED = re.compile(r"hypo|decrease|reduc(ed|tion)|low$|diminish")


class Wording(NamedTuple):
    words: frozenset[str]
    designators: tuple[str, ...]


@lru_cache(maxsize=200_000)
def wording(text: str) -> Wording:
    """A term's content words, with numbers and Greek letters in one spelling."""
    found = [
        _SPELLINGS.get(word, word)
        for word in words(text)
        if word not in _FILLERS and word not in _ORDINAL_ENDINGS
    ]
    return Wording(frozenset(found), tuple(sorted(filter(_is_designator, found))))


def _is_designator(word: str) -> bool:
    return word[0].isdigit() or word in _GREEK_NAMES or (len(word) == 1 and word.isascii())


def difference(left: str, right: str) -> tuple[frozenset[str], frozenset[str]]:
    """The words that only the left term has, and those that only the right has."""
    a, b = wording(left).words, wording(right).words
    return a - b, b - a


def difference_pattern(left: str, right: str) -> str:
    """Names a difference, such as 'kidney|renal', whichever terms it occurs in."""
    return "|".join(sorted(" ".join(sorted(side)) for side in difference(left, right)))


def contrast(left: str, right: str) -> str:
    """Why the two terms must not be merged automatically, or '' if nothing forbids it."""
    only_left, only_right = difference(left, right)
    differing = only_left | only_right
    a, b = wording(left).designators, wording(right).designators
    # A number on one side alone may be a rewording: 'fifth finger', 'little finger'.
    if a != b and ((a and b) or not (only_right if a else only_left)):
        return "Greek letter" if differing & _GREEK_NAMES else "number or letter"
    if differing & _SIDES:
        return "laterality"
    for one, other in ((only_left, only_right), (only_right, only_left)):
        if any(map(_RAISED.match, one)) and any(map(_LOWERED.match, other)):
            return "hyper/hypo"
    return "negation" if _negates(only_left, only_right) != _negates(only_right, only_left) else ""


def _negates(one: frozenset[str], other: frozenset[str]) -> bool:
    return bool(one & _NEGATIONS) or any(
        prefix + word in one for word in other if len(word) > 3 for prefix in _NEGATING_PREFIXES
    )
