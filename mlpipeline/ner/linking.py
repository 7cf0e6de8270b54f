"""Says which term each mention in a document is: abbreviations and ambiguous names included."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from kg.text.keys import is_acronym, term_key, variant_key
from kg.text.spans import Span
from mlpipeline.ner.abbreviations import Definition


class Identity(NamedTuple):
    key: str
    sense: str = ""


class Mention(NamedTuple):
    start: int
    end: int
    term: Identity
    long_form: Identity | None = None  # set for an abbreviation that no vocabulary lists


# Key, then sense, to the ids that the term has in vocabularies.
Codes = Mapping[str, Mapping[str, frozenset[str]]]


def link_mentions(
    text: str, matches: Sequence[Span], codes: Codes, definitions: Sequence[Definition]
) -> list[Mention]:
    """`matches` are in order, and labelled with their keys."""
    evident = {code for m in matches for code in codes.get(m.label, {}).get("", ())}

    def identify(key: str) -> Identity:
        """An ambiguous name takes the one sense that the document also names otherwise."""
        supported = [sense for sense, own in codes.get(key, {}).items() if own & evident]
        return Identity(key, supported[0] if len(supported) == 1 else "")

    # What the document says an abbreviation means outranks what a vocabulary says.
    keys = {(match.start, match.end): match.label for match in matches}
    meanings: dict[str, list[tuple[int, Identity | None]]] = {}
    for place, long in definitions:
        key = keys.get(long[:2])
        meaning = place.start, identify(key) if key else None
        meanings.setdefault(text[place.start : place.end], []).append(meaning)
    redefined = {term_key(short) for short in meanings if is_acronym(short)}
    mentions = [
        Mention(m.start, m.end, identify(m.label)) for m in matches if m.label not in redefined
    ]
    for short, defined in meanings.items():
        for span in list(_free_occurrences(text, short, mentions)):
            # The nearest definition before it; in a title, the first one after it.
            _, long_form = ([d for d in defined if d[0] <= span.start] or defined[:1])[-1]
            if long_form and (long_form.sense or "" in codes.get(long_form.key, {""})):
                mention = Mention(*span[:2], *_abbreviation(short, long_form, codes))
                mentions.insert(bisect_left(mentions, span[:2]), mention)
    return mentions


def _abbreviation(
    short: str, long_form: Identity, codes: Codes
) -> tuple[Identity, Identity | None]:
    key, wanted = term_key(short), codes.get(long_form.key, {}).get(long_form.sense, frozenset())
    for sense, own in codes.get(key, {}).items():
        if own & wanted:
            return Identity(key, sense), None
    # One sense for each meaning, so that an ambiguous abbreviation cannot join two concepts.
    # It is not the long form's id, which a later vocabulary would change under the decisions.
    return Identity(key, f"{variant_key(long_form.key)} {long_form.sense}".strip()), long_form


def _free_occurrences(text: str, short: str, taken: Sequence[Mention]) -> Iterator[Span]:
    for match in re.finditer(rf"(?<!\w){re.escape(short)}(?!\w)", text):
        following = bisect_left(taken, (match.end(),))
        if not following or taken[following - 1].end <= match.start():
            yield Span(*match.span())
