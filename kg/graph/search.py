"""Finding concepts by name, by concept id or by a vocabulary's id."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from kg import database
from kg.graph import ledger, lookup, search_index
from kg.models import ConceptState, Term, VocabularyEntry
from kg.text.keys import MAX_TERM_LENGTH, term_key

MAX_QUERY_WORDS = 8
MOST_NAMES_OF_A_CODE = 500
# The candidates are checked in batches, until there are enough concepts.
FIRST_BATCH = 100
# The index knows how a term begins by a few characters only, so most may turn out not to.
MOST_BEGINNINGS = 400
EXACT, PREFIX, CONTAINING = range(3)
_PLACED = """SELECT m.concept_id, s.mention_count, t.text, t.key
    FROM kg_term t CROSS JOIN kg_membership m CROSS JOIN kg_conceptstate s
    WHERE t.id IN :terms AND m.version_id = :version AND m.term_id = t.id
    AND s.version_id = :version AND s.concept_id = m.concept_id"""


class Hit(NamedTuple):
    state: ConceptState
    matched: str  # the term that matched, if it is not the preferred one


class _Match(NamedTuple):
    """The better one sorts first."""

    kind: int
    rarity: int
    length: int
    text: str


class _Matches:
    """By concept, the best of the terms that were checked."""

    def __init__(self, version: int, words: Sequence[str]) -> None:
        self.version, self.words, self.beginning = version, words, " ".join(words)
        self.best: dict[int, _Match] = {}

    def check(self, terms: Collection[int], *, are_exact: bool = False) -> None:
        for chunk in database.chunks(terms):
            rows = database.select(_PLACED, version=self.version, terms=chunk)
            for concept, mentions, text, key in rows:
                if are_exact or search_index.holds(key, self.words):
                    kind = PREFIX if key.lower().startswith(self.beginning) else CONTAINING
                    match = _Match(EXACT if are_exact else kind, -mentions, len(text), text)
                    self.best[concept] = min(self.best.get(concept, match), match)

    def count(self, kind: int) -> int:
        return sum(match.kind <= kind for match in self.best.values())


def search(version: int, query: str, limit: int) -> list[Hit]:
    """Exact names, then prefixes, then terms with every word; frequent ones first in each."""
    query = query.replace("\x00", "").strip()[:MAX_TERM_LENGTH]
    if not (words := _words_in(query)):
        states = ConceptState.objects.filter(version=version).select_related("preferred")
        return [Hit(state, "") for state in states.order_by("-mention_count", "concept_id")[:limit]]
    if ledger.parse_curie(query):
        return [Hit(state, "") for state in lookup.by_id(version, [query]).values()]
    matches = _Matches(version, words)
    matches.check(_named(query), are_exact=True)
    containing, beginning = search_index.candidates(version, words)
    beginning = beginning[:MOST_BEGINNINGS]
    for kind, ranks in ((PREFIX, beginning), (CONTAINING, containing - beginning)):
        done, size = 0, FIRST_BATCH
        while done < len(ranks) and matches.count(kind) < limit:
            matches.check(search_index.terms_at(version, ranks[done : done + size]))
            done, size = done + size, min(3 * size, database.BATCH_ROWS)
    matches.check(search_index.terms_added_since(version, words))
    best = sorted(matches.best.items(), key=lambda pair: (pair[1], pair[0]))[:limit]
    found = lookup.states_of(version, [concept for concept, _ in best])
    return [
        Hit(found[concept], "" if match.text == found[concept].preferred.text else match.text)
        for concept, match in best
        if concept in found  # It may have been merged away meanwhile.
    ]


def _words_in(query: str) -> list[str]:
    return term_key(query).lower().split()[:MAX_QUERY_WORDS]


def _named(query: str) -> list[int]:
    """The terms that are spelled so, or that a vocabulary lists under this id."""
    key = term_key(query)
    coded = VocabularyEntry.objects.filter(code__in=[query, query.upper()], added_by__finished=True)
    names = map(term_key, coded.values_list("text", flat=True)[:MOST_NAMES_OF_A_CODE])
    terms = Term.objects.filter(key__in={key, key.lower(), key.upper(), *names})
    return list(terms.values_list("pk", flat=True))


def few_terms_with(version: int, query: str) -> list[int] | None:
    """These include all that hold every word. None if they would be too many for one query."""
    ranks = search_index.candidates(version, words := _words_in(query)).containing
    if len(ranks) > database.BATCH_ROWS:
        return None
    return search_index.terms_at(version, ranks) + search_index.terms_added_since(version, words)
