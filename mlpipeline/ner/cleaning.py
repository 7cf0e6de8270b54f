"""Rules that say why a string should not be looked for in text. An empty reason means keep."""

import re
from functools import cache
from importlib.resources import files

from kg.text.keys import is_acronym, language_of, term_key

ACRONYM = "acronym"
SHORTEST_TERM = 3
MOST_WORDS = 8
# Penn Treebank tags of words that can neither open nor close a name.
FUNCTION_TAGS = frozenset({"CC", "DT", "EX", "IN", "MD", "PRP", "PRP$", "TO", "WDT", "WP", "WRB"})
NOUN_TAGS = frozenset({"NN", "NNS", "NNP", "NNPS", "VBG", "FW", "CD", "SYM"})
_BRACKETS = re.compile(r"\([^()\[\]]*\)|\[[^()\[\]]*\]")


@cache
def _usual_tags() -> dict[str, str]:
    """The most frequent part of speech of everyday English words, from TextBlob's lexicon."""
    lines = (files("textblob") / "en" / "en-lexicon.txt").read_text("utf-8").splitlines()
    return dict(fields[:2] for line in lines if len(fields := line.split()) > 1)  # type: ignore[misc]


def _tag(word: str) -> str:
    return _usual_tags().get(word, "NN")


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
        return "common word" if _tag(key.lower()) in FUNCTION_TAGS else ACRONYM
    return "" if _tag(key) in NOUN_TAGS else "common word"


def discovery_fault(text: str) -> str:
    """A new term has no vocabulary to vouch for it, so it must also look like a name."""
    if fault := seed_fault(text):
        return fault
    key = term_key(text)
    words = key.split()
    if len(words) > MOST_WORDS:
        return "too long"
    if not re.fullmatch(r"[\w(\[].*[\w)\]+]", key) or re.search(r"[,;:.] | [(\[]|/\D", key):
        return "punctuation"
    if _tag(words[0]) in FUNCTION_TAGS or {"and", "or"} & set(words):
        return "not one noun phrase"
    last = re.split(r"[ -]", key)[-1]
    return "" if len(last) < SHORTEST_TERM or _tag(last) in NOUN_TAGS else "does not end in a noun"
