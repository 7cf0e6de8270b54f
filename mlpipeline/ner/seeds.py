"""A vocabulary's entries as terms, and which of them are fit to be looked for in text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kg.graph.partition import qualified
from kg.text.keys import bag_key, is_symbol, term_key
from kg.types.scheme import Scheme
from mlpipeline.ner.cleaning import PERMUTATION, seed_fault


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


def seeds_from(entries: Iterable[Entry], scheme: Scheme) -> Iterator[Seed]:
    """One seed for each key, or one for each of its ids if it is ambiguous."""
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
        for sense, own in _senses(same, scheme).items():
            yield Seed(
                own[0].text,
                key,
                sense,
                codes=[list(code) for code in dict.fromkeys(e[:2] for e in own if e.code)],
                types=list(dict.fromkeys(entry.semantic_type for entry in own)),
                is_heading=any(e.code and headings[e[:2]] == e for e in own),
                fault=fault,
            )


def _is_ambiguous(entries: list[Entry], scheme: Scheme) -> bool:
    """A full name that two vocabularies share joins their concepts. A symbol does not."""
    coded = [entry for entry in entries if entry.code]
    if len({qualified(*entry[:2]) for entry in coded}) < 2:
        return False
    ids = Counter(vocabulary for vocabulary, _ in {entry[:2] for entry in coded})
    groups = {scheme.known_group(entry.semantic_type) for entry in coded} - {None}
    return max(ids.values()) > 1 or len(groups) > 1 or any(is_symbol(e.text) for e in coded)


def _senses(entries: list[Entry], scheme: Scheme) -> dict[str, list[Entry]]:
    if len(entries) == 1 or not _is_ambiguous(entries, scheme):
        return {"": entries}
    senses: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.code:
            senses[qualified(*entry[:2])].append(entry)
    return senses


def untokenised(text: str) -> str:
    """'D - penicillamine', from a vocabulary that a tokeniser has been over, as text has it."""
    return re.sub(r"(?<=[-(\[]) | (?=[-)\],]|'s\b)", "", text)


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
