"""A vocabulary's entries as terms, and which of them are fit to be looked for in text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kg.text.keys import bag_key, term_key
from mlpipeline.ner.cleaning import seed_fault

PERMUTATION = "permutation"


class Entry(NamedTuple):
    vocabulary: str
    code: str
    text: str
    semantic_type: str


class Seed(NamedTuple):
    text: str
    key: str
    sense: str
    codes: list[list[str]]
    types: list[str]
    is_heading: bool
    fault: str


def seeds_from(entries: Iterable[Entry]) -> Iterator[Seed]:
    """One seed for each key, or one for each of its ids if a vocabulary gives it several."""
    by_key: dict[str, list[Entry]] = defaultdict(list)
    headings: dict[tuple[str, str], Entry] = {}
    natural = set()
    for entry in entries:
        by_key[term_key(entry.text)].append(entry)
        headings.setdefault(entry[:2], entry)
        if ", " not in entry.text:
            natural.add((entry.code, bag_key(entry.text)))
    for key, same in by_key.items():
        text = same[0].text
        permuted = ", " in text and (same[0].code, bag_key(text)) in natural
        fault = PERMUTATION if permuted else seed_fault(text)
        for sense, own in _senses(same).items():
            yield Seed(
                own[0].text,
                key,
                sense,
                codes=[list(code) for code in dict.fromkeys(e[:2] for e in own if e.code)],
                types=list(dict.fromkeys(entry.semantic_type for entry in own)),
                is_heading=any(e.code and headings[e[:2]] == e for e in own),
                fault=fault,
            )


def _senses(entries: list[Entry]) -> dict[str, list[Entry]]:
    ids = Counter(vocabulary for vocabulary, code in {entry[:2] for entry in entries} if code)
    if max(ids.values(), default=0) < 2:
        return {"": entries}
    senses: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.code:
            senses[entry.code].append(entry)
    return senses


def other_number(text: str) -> str:
    """The regular plural of a name, or the singular of a plural; the name if it has neither."""
    for pattern, ending in (
        (r"(?<=[a-z]{3})ies$", "y"),
        (r"(?<=[a-z]{3}[^aiosu])(?<!se)(?<!xe)(?<!he)s$", ""),
        (r"(?<=[a-z]{3}[^aeiou])y$", "ies"),
        (r"(?<=[a-z]{3}[^hsxyz])$", "s"),
    ):
        changed, count = re.subn(pattern, ending, text)
        if count:
            return changed
    return text
