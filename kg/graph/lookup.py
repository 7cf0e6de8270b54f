"""Looking up many names and ids at once, by index alone."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from kg import database
from kg.graph import ledger, store
from kg.graph.members import Member
from kg.models import ConceptState, Term, VocabularyEntry
from kg.text.keys import term_key

METHODS = {
    "id": "its concept id, or one that was merged into it",
    "term": "one of its terms",
    "code": "its id in a vocabulary",
    "case": "one of its terms, but for case that may carry meaning",
}


class Match(NamedTuple):
    state: ConceptState
    method: str
    term: Member | None


def states_of(version: int | None, concepts: Collection[int]) -> dict[int, ConceptState]:
    states = ConceptState.objects.filter(version=version, concept__in=concepts)
    return {state.concept_id: state for state in states.select_related("preferred")}


def by_id(version: int, texts: Collection[str]) -> dict[str, ConceptState]:
    """A merged id gives the concept that it went into."""
    numbers = {text: number for text in texts if (number := ledger.parse_curie(text))}
    states = states_of(version, set(numbers.values()))
    heirs = {n: ledger.successor(n, version) or 0 for n in set(numbers.values()) - states.keys()}
    states |= states_of(version, set(heirs.values()))
    return {text: states[n] for text, old in numbers.items() if (n := heirs.get(old, old))}


def _members_by_key(version: int, keys: Collection[str]) -> dict[str, list[Member]]:
    found: dict[str, list[Member]] = defaultdict(list)
    for chunk in database.chunks(keys):
        key_of = dict(Term.objects.filter(key__in=chunk).values_list("pk", "key"))
        for term, member in sorted(store.load_members(version, terms=key_of).items()):
            if member.concept:
                found[key_of[term]].append(member)
    return found


def _other_cases(key: str) -> list[str]:
    return [key.lower(), term_key(key.upper())]


def look_up(version: int, texts: Sequence[str]) -> list[list[Match]]:
    """Each text's concepts in the order of METHODS, frequent ones first. All senses are given."""
    listed = VocabularyEntry.objects.filter(
        code__in={code for text in texts for code in (text, text.upper()) if code},
        added_by__finished=True,
    )
    keys_of_code = defaultdict(set)
    for code, name in listed.values_list("code", "text"):
        keys_of_code[code].add(term_key(name))
    keys = {each for key in map(term_key, texts) for each in (key, *_other_cases(key))}
    members = _members_by_key(version, keys.union(*keys_of_code.values()))
    states = states_of(version, {m.concept or 0 for same in members.values() for m in same})
    named = by_id(version, texts)

    def candidates(text: str) -> Iterator[tuple[str, Member]]:
        yield from (("term", member) for member in members[term_key(text)])
        for code in (text, text.upper()):
            listing = (member for key in sorted(keys_of_code[code]) for member in members[key])
            yield from (("code", m) for m in listing if any(code == own for _, own in m.codes))
        yield from (("case", m) for key in _other_cases(term_key(text)) for m in members[key])

    def matches(text: str) -> list[Match]:
        best = {named[text].concept_id: Match(named[text], "id", None)} if text in named else {}
        for method, member in candidates(text):
            best.setdefault(member.concept or 0, Match(states[member.concept or 0], method, member))
        order = list(METHODS)
        return sorted(best.values(), key=lambda m: (order.index(m.method), -m.state.mention_count))

    return [matches(text) for text in texts]
