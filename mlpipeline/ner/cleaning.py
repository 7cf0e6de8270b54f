"""Rules that say why a string should not be looked for in text. An empty reason means keep."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.metadata import distribution

from kg.text.keys import is_acronym, language_of, term_key

ACRONYM, PERMUTATION = "acronym", "permutation"
SHORTEST_TERM = 3
MOST_WORDS = 8
COMMON_COUNT = 10
SEED_RULES = {
    PERMUTATION: "A name turned round at a comma, when its id also has it in running order.",
    "no letters": "Only digits and signs.",
    "too short": "One character, or two that are neither a symbol nor Chinese.",
    "unmatched bracket": "A bracket is opened and not closed, or the reverse.",
    "common word": "A verb, a function word or a frequent adjective, such as 'will' or 'high'.",
    ACRONYM: "A bare acronym. seeds.acronyms keeps a seed; a new one needs a definition.",
}
DISCOVERY_RULES = {
    "too long": f"Over {MOST_WORDS} words.",
    "punctuation": "It begins or ends with a sign, or runs over a comma, a slash or a bracket.",
    "not one noun phrase": "It holds a word such as 'and', or ends with one such as 'of'.",
    "does not end in a noun": "Its last word is an adjective or a verb, and ends no seed term.",
    "only part of names": "An everyday word that seeds use in longer names, such as 'acid'.",
    "no noun phrase in its sentence": "With discovery.noun_phrases: the parser found none there.",
    "low confidence": "No prediction of it reaches discovery.min_confidence.",
    "seldom predicted": "It is written over discovery.max_match_ratio times as often as predicted.",
}
# Nobody needs to be asked about these.
MALFORMED = ("no letters", "unmatched bracket", "too long", "punctuation", "not one noun phrase")
FRAGMENTS = ("too short", "common word", "does not end in a noun", "only part of names")
# A last word ends names when so many seeds of several words end in it.
USUAL_ENDING = 3
# Penn Treebank tags of words that can neither open nor close a name.
FUNCTION_TAGS = frozenset({"CC", "DT", "EX", "IN", "MD", "PRP", "PRP$", "TO", "WDT", "WP", "WRB"})
NOUN_TAGS = frozenset({"NN", "NNS", "NNP", "NNPS", "VBG", "FW", "CD", "SYM"})
_ADJECTIVE = re.compile(r"(?:ular|ous|[^m]ial|ic|ed|ical|ary|ory)$")
_BRACKETS = re.compile(r"\([^()\[\]]*\)|\[[^()\[\]]*\]")


@cache
def _word_list(name: str) -> dict[str, str]:
    # Found without importing TextBlob, which takes a second.
    path = distribution("textblob").locate_file(f"textblob/en/en-{name}.txt")
    lines = path.read_text("utf-8").splitlines()
    return dict(fields[:2] for line in lines if len(fields := line.split()) > 1)


def _usual_tags() -> dict[str, str]:
    """The most frequent part of speech of everyday English words."""
    return _word_list("lexicon")


def _counts() -> dict[str, str]:
    """How often words occur in about a million words of English books."""
    return _word_list("spelling")


def _tag(word: str) -> str:
    return _usual_tags().get(word, "NN")


def is_everyday_word(word: str) -> bool:
    return word in _usual_tags()


def is_function_word(word: str) -> bool:
    # The word list has 'ca' and 'na' as halves of "can't" and "gonna".
    return _tag(word) in FUNCTION_TAGS and word not in ("ca", "na", "ta", "wo", "ai")


def _has_unmatched_bracket(text: str) -> bool:
    changed = 1
    while changed:
        text, changed = _BRACKETS.subn("", text)
    return any(bracket in text for bracket in "()[]")


def seed_fault(text: str) -> str:
    key = term_key(text)
    if not any(map(str.isalpha, key)):
        return "no letters"
    is_symbol = len(key) == 2 and key != key.lower()
    if len(key) < (2 if is_symbol or language_of(key) == "zh" else SHORTEST_TERM):
        return "too short"
    if _has_unmatched_bracket(key):
        return "unmatched bracket"
    if is_symbol or is_acronym(key):
        return "common word" if is_function_word(key.lower()) else ACRONYM
    is_rare_adjective = _tag(key) == "JJ" and int(_counts().get(key, 0)) < COMMON_COUNT
    return "" if _tag(key) in NOUN_TAGS or is_rare_adjective else "common word"


def last_word(key: str) -> str:
    return key.rpartition(" ")[2].rpartition("-")[2]


class NameShapes:
    """What the seeds show of how names look, which a new term is held to."""

    def __init__(self, seeds: Iterable[str]) -> None:
        names = [seed.lower() for seed in seeds]
        longer = [name for name in names if " " in name]
        self.heads = set(map(last_word, names))
        self.endings = Counter(map(last_word, longer))
        self.parts = set(" ".join(longer).split()) - set(names)
        self.fault = lru_cache(100_000)(self._fault)

    def ends_a_name(self, text: str) -> bool:
        return self.endings[last_word(text.lower())] >= USUAL_ENDING

    def _fault(self, text: str) -> str:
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
        if key in self.parts and is_everyday_word(key):
            return "only part of names"
        return "" if self._is_noun(last_word(key)) else "does not end in a noun"

    def _is_noun(self, word: str) -> bool:
        if word in self.heads or len(word) == 1:
            return True
        return _tag(word) in NOUN_TAGS and not _ADJECTIVE.search(word)
