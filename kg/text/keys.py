"""Lookup keys: which spellings are one term, and which terms are certainly synonyms."""

import re
import unicodedata
from functools import lru_cache

MAX_TERM_LENGTH = 300
LONGEST_ACRONYM = 5
LONGEST_SYMBOL = 8
REMEMBERED_WORDS = 200_000

PUNCTUATION = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | dict.fromkeys("\u2018\u2019\u2032", "'")
)
HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_HAN = re.compile(f"[{HAN}]")
IN_A_WORD = re.compile(rf"(?<=[^\W{HAN}])(?=[^\W{HAN}])")
_LETTERS = re.compile(r"[^\W\d_]+")
_INNER_CAPITAL = re.compile("[A-Z](?<=[a-zA-Z].)")
_POSSESSIVE = re.compile(r"(?<=[a-zA-Z])'s\b")
_GREEK = "α-ω"
# Signs and primes tell chemicals, genotypes and cell types apart: (+)-, p53+/-, 3', N'.
_WORD = re.compile(
    rf"[{HAN}{_GREEK}]|(?<![^\W\d_])[a-zA-Z]'+(?!\w)|[^\W\d_{HAN}{_GREEK}]+|\d+(?:\.\d+)?'*"
    r"|[+-]/[+-]|[+<>≤≥±%]|(?<=\()-(?=\))|(?<=\w)-(?=\s|\)|$)"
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
    return "zh" if not text.isascii() and len(_HAN.findall(text)) > 0.1 * len(text) else "en"


def tidy(text: str) -> str:
    return " ".join(text.split())


def term_key(text: str) -> str:
    """Spellings with one key are one term. Case survives only where it carries meaning."""
    is_ascii = text.isascii()
    text = tidy(text if is_ascii else unicodedata.normalize("NFKC", text).translate(PUNCTUATION))
    if len(text) <= 2:
        return text
    if is_ascii and (text.islower() or not _INNER_CAPITAL.search(text)):
        return text.lower()
    if text.isupper() and " " in text and sum(map(len, _LETTERS.findall(text))) > 8:
        return text.lower()
    return _LETTERS.sub(_fold_word, text)


def _fold_word(match: re.Match[str]) -> str:
    word = match[0]
    keeps_case = len(word.removesuffix("s")) <= LONGEST_ACRONYM and word[1:] != word[1:].lower()
    return word if keeps_case else word.lower()


def is_acronym(text: str) -> bool:
    key = term_key(text)
    return key.isalpha() and key != key.lower()


def is_symbol(text: str) -> bool:
    """An acronym or a code such as FAD1, which may stand for unrelated things."""
    key = term_key(text)
    is_code = len(key) <= LONGEST_SYMBOL and (text.isupper() or any(map(str.isdigit, key)))
    return " " not in key and (is_code or key != key.lower())


def singular(word: str) -> str:
    """A stem that a word shares with its regular plural."""
    for pattern, replacement in _PLURALS:
        stem, changed = pattern.subn(replacement, word)
        if changed:
            return stem
    return word


def cased_words(text: str) -> list[str]:
    """Singular words and numbers without punctuation. Symbols keep their case and their S."""
    return [word for piece in term_key(text).split() for word in _words_in(piece)]


@lru_cache(REMEMBERED_WORDS)
def _words_in(piece: str) -> tuple[str, ...]:
    piece = _POSSESSIVE.sub("", piece)
    return tuple(
        _singular_word(match[0], is_numbered=piece[match.end() : match.end() + 1].isdigit())
        for match in _WORD.finditer(piece)
    )


def _singular_word(word: str, is_numbered: bool) -> str:
    if word != word.lower():
        return word[:-1] if word[-1] == "s" and word[-2].isupper() else word
    return word if is_numbered else singular(word)


def words(text: str) -> list[str]:
    return [word.lower() for word in cased_words(text)]


def variant_key(text: str) -> str:
    """Equal for terms that differ only in punctuation, plural or British spelling.

    It is stored as the sense of abbreviations, so a change to it needs a migration.
    """
    return " ".join(map(_american, cased_words(text)))


@lru_cache(REMEMBERED_WORDS)
def _american(word: str) -> str:
    for pattern, american in _BRITISH:
        word = pattern.sub(american, word)
    return word


@lru_cache(maxsize=200_000)
def bag_key(text: str) -> str:
    """Equal for terms that differ only in punctuation, plural or word order."""
    return " ".join(sorted(words(text)))


def uninverted(text: str) -> str:
    """'Leukemia, Myeloid, Acute' as running text has it: 'Acute Myeloid Leukemia'."""
    return " ".join(reversed(text.split(", ")))
