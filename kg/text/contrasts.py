"""Small differences that change a term's meaning, and so forbid an automatic merge."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from kg.text.keys import REMEMBERED_WORDS, cased_words, singular, uninverted

_NUMERALS = [
    "one first",
    "two second",
    "three third",
    "four fourth",
    "five fifth",
    "six sixth",
    "seven seventh",
    "eight eighth",
    "nine ninth",
    "ten tenth",
    "eleven eleventh",
    "twelve twelfth",
]
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξοπρστυφχψω"
}
_SPELLINGS = _GREEK | {
    name: str(number) for number, names in enumerate(_NUMERALS, 1) for name in names.split()
}
_GREEK_NAMES = frozenset(_GREEK.values())
_UNITS = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
# With a subtype's letter, as in IIIA. A lone x is a chromosome more often than a ten.
_ROMAN = re.compile(r"(?!x$|via$|[a-d]$)(x{0,3})(ix|iv|v?i{0,3})([a-d]?)")
_WITH_GREEK = re.compile(r"(\w{2,})(alpha|beta|gamma|delta|epsilon|kappa)")
_NO_WORDS: tuple[str, ...] = ()
_ORDINAL_ENDINGS = frozenset({"st", "nd", "rd", "th"})
_FILLERS = frozenset({"of", "the", "in", "type", "an"})
_SIDES = frozenset({"left", "right", "bilateral", "unilateral", "左", "右"})
_NEGATIONS = frozenset({"no", "not", "non", "without", "非", "无"})
_NEGATING_PREFIXES = ("non", "un", "in", "im", "ir", "a", "an", "anti")
_OPPOSITES = [
    (reason, re.compile(one), re.compile(other))
    for reason, one, other in (
        (
            "hyper/hypo",
            r"hyper|^(increase|elevat|high$|excess)",
            r"hypo|^(decrease|reduc|low$|diminish)",
        ),
        ("negation", r"positive$|^presen(t|ce)$", r"negative$|^absen(t|ce)$"),
    )
]


class Wording(NamedTuple):
    words: frozenset[str]
    designators: tuple[str, ...]
    order: tuple[str, ...]  # its numbers and sides, as running text has them
    symbols: frozenset[str]


def _spelled(word: str) -> list[str]:
    if roman := _ROMAN.fullmatch(word):
        return [str(10 * len(roman[1]) + _UNITS.index(roman[2])), *roman[3]]
    if joined := _WITH_GREEK.fullmatch(word):
        return list(joined.groups())
    return [] if word in _FILLERS or word in _ORDINAL_ENDINGS else [_SPELLINGS.get(word, word)]


@lru_cache(REMEMBERED_WORDS)
def _wording_of_word(word: str) -> tuple[tuple[str, ...], ...]:
    lowered = word.lower()
    found = tuple(_spelled(lowered))
    return (
        found,
        tuple(filter(_is_designator, found)),
        tuple(part for part in found if part[0].isdigit() or part in _SIDES),
        (word,) if word != lowered and not _ROMAN.fullmatch(lowered) else (),
    )


@lru_cache(maxsize=200_000)
def wording(text: str) -> Wording:
    """A term's content words, with numbers and Greek letters in one spelling."""
    found = designators = order = symbols = _NO_WORDS
    for word in cased_words(uninverted(text)):
        parts = _wording_of_word(word)
        found += parts[0]
        designators += parts[1]
        order += parts[2]
        symbols += parts[3]
    return Wording(frozenset(found), tuple(sorted(designators)), order, frozenset(symbols))


def _is_designator(word: str) -> bool:
    is_letter = len(word.rstrip("'")) == 1 and word.isascii()
    return is_letter or word in _GREEK_NAMES or not word[0].isalpha()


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
    first, second = wording(left).order, wording(right).order
    if first != second and sorted(first) == sorted(second):
        return "the order of their numbers or sides"
    if differing & _SIDES:
        return "laterality"
    if any(map(_is_raised, differing)):
        for one, other in ((only_left, only_right), (only_right, only_left)):
            for reason, raised, lowered in _OPPOSITES:
                if any(map(raised.search, one)) and any(map(lowered.search, other)):
                    return reason
    if _negates(only_left, only_right) != _negates(only_right, only_left):
        return "negation"
    return "a symbol" if _symbols_differ(wording(left), wording(right)) else ""


def _symbols_differ(a: Wording, b: Wording) -> bool:
    """Each has a symbol of its own, or one's symbol is the other's word: 'CO' and 'Co'."""
    only_a, only_b = a.symbols - b.symbols, b.symbols - a.symbols
    return bool(only_a and only_b) or any(
        {symbol.lower(), singular(symbol.lower())} & other.words
        for own, other in ((only_a, b), (only_b, a))
        for symbol in own
    )


@lru_cache(REMEMBERED_WORDS)
def _is_raised(word: str) -> bool:
    return any(raised.search(word) for _, raised, _ in _OPPOSITES)


@lru_cache(REMEMBERED_WORDS)
def _negated_by(word: str) -> tuple[str, ...]:
    rests = (word.removeprefix(prefix) for prefix in _NEGATING_PREFIXES if word.startswith(prefix))
    return tuple(rest for rest in rests if len(rest) > 3)


def _negates(one: frozenset[str], other: frozenset[str]) -> bool:
    return bool(one & _NEGATIONS) or not all(map(other.isdisjoint, map(_negated_by, one)))
