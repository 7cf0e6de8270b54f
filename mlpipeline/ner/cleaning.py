"""Rules that say why a string should not be looked for in text. An empty reason means keep."""

import re
from collections.abc import Container
from functools import cache
from importlib.resources import files

from kg.text.keys import is_acronym, language_of, term_key

ACRONYM = "acronym"
SHORTEST_TERM = 3
MOST_WORDS = 8
# Penn Treebank tags of words that can neither open nor close a name.
FUNCTION_TAGS = frozenset({"CC", "DT", "EX", "IN", "MD", "PRP", "PRP$", "TO", "WDT", "WP", "WRB"})
NOUN_TAGS = frozenset({"NN", "NNS", "NNP", "NNPS", "VBG", "FW", "CD", "SYM"})
_ADJECTIVE = re.compile(r"(?:ular|ous|[^m]ial|ic|ed|ical|ary|ory)$")
_BRACKETS = re.compile(r"\([^()\[\]]*\)|\[[^()\[\]]*\]")


@cache
def _usual_tags() -> dict[str, str]:
    """The most frequent part of speech of everyday English words, from TextBlob's lexicon."""
    lines = (files("textblob") / "en" / "en-lexicon.txt").read_text("utf-8").splitlines()
    return dict(fields[:2] for line in lines if len(fields := line.split()) > 1)


def _tag(word: str) -> str:
    return _usual_tags().get(word, "NN")


def is_function_word(word: str) -> bool:
    return _tag(word) in FUNCTION_TAGS


def _has_unmatched_bracket(text: str) -> bool:
    changed = 1
    while changed:
        text, changed = _BRACKETS.subn("", text)
    return any(bracket in text for bracket in "()[]")


def seed_fault(text: str) -> str:
    key = term_key(text)
    if not any(map(str.isalpha, key)):
        return "no letters"
    if len(key) < (2 if language_of(key) == "zh" else SHORTEST_TERM):
        return "too short"
    if _has_unmatched_bracket(key):
        return "unmatched bracket"
    if is_acronym(key):
        return "common word" if is_function_word(key.lower()) else ACRONYM
    return "" if _tag(key) in NOUN_TAGS else "common word"


def last_word(key: str) -> str:
    return re.split(r"[ -]", key)[-1]


def discovery_fault(text: str, heads: Container[str]) -> str:
    """A new term must also look like a name. `heads` are the last words of the seeds."""
    if fault := seed_fault(text):
        return fault
    key = term_key(text)
    words = key.split()
    if len(words) > MOST_WORDS:
        return "too long"
    if not re.fullmatch(r"[\w(\[].*[\w)\]+]", key) or re.search(r"[,;:.)-] | [(\[]|/\D", key):
        return "punctuation"
    linking = [word for word in words[1:-1] if len(word) > 1 and word != "of"]
    linking += [word for word in words[-1:] if len(word) > 1]
    if any(map(is_function_word, [words[0], *linking])):
        return "not one noun phrase"
    return "" if _is_noun(last_word(key), heads) else "does not end in a noun"


def _is_noun(word: str, heads: Container[str]) -> bool:
    if word in heads or len(word) == 1:
        return True
    return _tag(word) in NOUN_TAGS and not _ADJECTIVE.search(word)
