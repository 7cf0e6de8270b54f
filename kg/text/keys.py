"""Lookup keys: which spellings are one term, and which terms are certainly synonyms."""

import re
import unicodedata
from functools import lru_cache

MAX_TERM_LENGTH = 300
LONGEST_ACRONYM = 5

PUNCTUATION = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | dict.fromkeys("\u2018\u2019\u2032", "'")
)
HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_HAN = re.compile(f"[{HAN}]")
_LETTERS = re.compile(r"[^\W\d_]+")
_POSSESSIVE = re.compile(r"(?<=[a-z])'s\b")
# Signs and primes tell chemicals and cell types apart: (+)-, CD4+, 3'.
_WORD = re.compile(
    rf"[{HAN}]|[^\W\d_{HAN}]+|\d+(?:\.\d+)?'*|[+<>%]|(?<=\()-(?=\))|(?<=\w)-(?=\s|\)|$)"
)
_PLURALS = [
    (re.compile(r"(?<=\w\w)ies$"), "y"),
    (re.compile(r"(?<=ss|sh|ch)es?$|(?<=x)es$|(?<=us)es?$"), ""),
    (re.compile(r"(?<=\w\w[^sui])s$"), ""),
]
_BRITISH = [
    (re.compile(pattern), american)
    for pattern, american in (
        (
            r"(?<=h)ae(?=m)|ae(?=mi[ac])|(?<=p)ae(?=d)|(?<=\w)ae(?=sth|tiol|col)|(?<=\b[cf])ae(?=c)",
            "e",
        ),
        (r"\boe(?=soph|str)|oe(?=dem)|(?<=rh|pn)oe(?=a)|(?<=\bf)oe(?=t)|(?<=\bc)oe(?=liac)", "e"),
        (r"(?:(?<=tum)|(?<=col)|(?<=avi)|(?<=lab))our", "or"),
        (r"(?<=\w{3})is(?=ation\b)|(?<=\w{2}[aei][lnr])is(?=ed\b|ing\b)", "iz"),
        (r"sulph", "sulf"),
        (r"leuco(?=cyt|pen|dys|ence|plak)", "leuko"),
    )
]


def language_of(text: str) -> str:
    """Chinese text is full of Latin names, so a modest share of Han characters decides."""
    return "zh" if len(_HAN.findall(text)) > 0.1 * len(text) else "en"


def tidy(text: str) -> str:
    return " ".join(text.split())


def term_key(text: str) -> str:
    """Spellings with one key are one term. Case survives only where it carries meaning."""
    text = tidy(unicodedata.normalize("NFKC", text)).translate(PUNCTUATION)
    if len(text) <= 2:
        return text
    if text.isupper() and " " in text and sum(map(len, _LETTERS.findall(text))) > 8:
        return text.lower()
    return _LETTERS.sub(_fold_word, text)


def _fold_word(match: re.Match[str]) -> str:
    word = match[0]
    is_symbol = len(word) <= LONGEST_ACRONYM and word[1:] != word[1:].lower()
    return word if is_symbol else word.lower()


def is_acronym(text: str) -> bool:
    key = term_key(text)
    return key.isalpha() and key != key.lower()


def singular(word: str) -> str:
    """A stem that a word shares with its regular plural."""
    for pattern, replacement in _PLURALS:
        stem, changed = pattern.subn(replacement, word)
        if changed:
            return stem
    return word


def words(text: str) -> list[str]:
    """Lower-case singular words and numbers, without punctuation."""
    return [singular(word) for word in _WORD.findall(_POSSESSIVE.sub("", term_key(text).lower()))]


def variant_key(text: str) -> str:
    """Equal for terms that differ only in punctuation, plural or British spelling."""
    if is_acronym(text):
        return singular(term_key(text))
    key = " ".join(words(text))
    for pattern, american in _BRITISH:
        key = pattern.sub(american, key)
    return key


@lru_cache(maxsize=200_000)
def bag_key(text: str) -> str:
    """Equal for terms that differ only in punctuation, plural or word order."""
    return " ".join(sorted(words(text)))


def uninverted(text: str) -> str:
    """'Leukemia, Myeloid, Acute' as running text has it: 'Acute Myeloid Leukemia'."""
    return " ".join(reversed(text.split(", ")))
