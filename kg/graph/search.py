"""Finding concepts by name, by concept id or by a vocabulary's id."""

from typing import NamedTuple

from kg.graph import ledger
from kg.models import ConceptState, Membership, VocabularyEntry
from kg.text.keys import MAX_TERM_LENGTH, term_key

CANDIDATES = 500
MAX_QUERY_WORDS = 8


class Hit(NamedTuple):
    state: ConceptState
    matched: str  # the term that matched, if it is not the preferred one


def search(version: int, query: str, limit: int) -> list[Hit]:
    """Exact names, then prefixes, then terms with every word; frequent ones first in each."""
    query = query.replace("\x00", "").strip()[:MAX_TERM_LENGTH]
    states = ConceptState.objects.filter(version=version).select_related("preferred")
    if not query:
        return [Hit(state, "") for state in states.order_by("-mention_count", "concept_id")[:limit]]
    if number := ledger.parse_curie(query):
        state = states.filter(concept=number) or states.filter(
            concept=ledger.successor(number, version)
        )
        return [Hit(found, "") for found in state]
    matches = _matching_terms(version, query)
    found = {state.concept_id: state for state in states.filter(concept__in=list(matches))}
    ranked = sorted(found, key=lambda c: (matches[c][0], -found[c].mention_count, matches[c][1:]))
    return [
        Hit(found[c], "" if matches[c][2] == found[c].preferred.text else matches[c][2])
        for c in ranked[:limit]
    ]


def _matching_terms(version: int, query: str) -> dict[int, tuple[int, int, str]]:
    members = Membership.objects.filter(version=version, concept__isnull=False)
    key = term_key(query).lower()
    coded = VocabularyEntry.objects.filter(code__in=[query, query.upper()], added_by__finished=True)
    names = {term_key(text) for text in coded.values_list("text", flat=True)[:CANDIDATES]}
    exact = members.filter(term__key__in={key, key.upper(), term_key(query), *names})
    containing = members
    for word in key.split()[:MAX_QUERY_WORDS]:
        containing = containing.filter(term__key__icontains=word)
    best: dict[int, tuple[int, int, str]] = {}
    for rows in (exact, containing.order_by("-count", "term_id")):
        for concept, text, found in rows.values_list("concept", "term__text", "term__key")[
            :CANDIDATES
        ]:
            rank = 0 if rows is exact else 1 if found.lower().startswith(key) else 2
            match = (rank, len(text), text)
            best[concept] = min(best.get(concept, match), match)
    return best
