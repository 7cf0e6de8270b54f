"""Scored candidates for names from someone's table."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz

from kg.graph import lookup, search
from kg.models import ConceptState

CERTAIN, OTHER_CASE, MOST_FOR_A_PART = 100.0, 90.0, 85.0
SEARCHED = 50


class Query(NamedTuple):
    text: str
    limit: int
    types: Collection[str] = ()
    needs_every_type: bool = False
    codes: Collection[str] = ()  # ids in vocabularies, of which the concept must have one


class Candidate(NamedTuple):
    state: ConceptState
    score: float
    is_match: bool


def _has_types(state: ConceptState, query: Query) -> bool:
    own = {*state.types, *state.finer_types}
    held = [name in own for name in query.types]
    return not held or (all(held) if query.needs_every_type else any(held))


def _candidates(
    version: int, query: Query, named: list[lookup.Match], coded: list[lookup.Match]
) -> list[Candidate]:
    allowed = {match.state.concept_id for match in coded}

    def fits(state: ConceptState) -> bool:
        return _has_types(state, query) and (not query.codes or state.concept_id in allowed)

    scores = {
        match.state: OTHER_CASE if match.method == "case" else CERTAIN
        for match in (named if query.text else coded)
        if fits(match.state)
    }
    if query.text and not scores:
        hits = [search.Hit(match.state, "") for match in coded]
        for state, matched in hits or search.search(version, query.text, SEARCHED):
            if fits(state):
                name = matched or state.preferred.text
                likeness = fuzz.token_sort_ratio(query.text.lower(), name.lower()) / 100
                scores[state] = round(MOST_FOR_A_PART * likeness, 1)
    is_sure = list(scores.values()).count(CERTAIN) == 1
    ranked = sorted(scores.items(), key=lambda pair: (-pair[1], -pair[0].mention_count))
    return [Candidate(state, n, is_sure and n == CERTAIN) for state, n in ranked[: query.limit]]


def reconcile(version: int, queries: Sequence[Query]) -> list[list[Candidate]]:
    """A candidate is a match only if it alone has the very name or id. The rest is for a person."""
    texts = list({text for query in queries for text in (query.text, *query.codes)})
    found = dict(zip(texts, lookup.look_up(version, texts), strict=True))
    return [
        _candidates(
            version,
            query,
            found[query.text],
            [match for code in query.codes for match in found[code] if match.method == "code"],
        )
        for query in queries
    ]
