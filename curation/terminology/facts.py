"""What the decisions say of whole concepts: status, definition, notes and mappings."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from curation import grouping
from curation.regrouping import Component, load_component, statements
from curation.verdicts import OF_CONCEPTS, Statement, Verdict
from kg import database
from kg.graph import store
from kg.graph.members import CANDIDATE, Member, prominence

CONCEPTS_AT_ONCE = 200
NO_MATCH = "none"


class Mapping(NamedTuple):
    vocabulary: int
    match: str  # what the entry is to the concept: exact, broader, narrower, or none
    code: str
    label: str
    decision: int


@dataclass
class Facts:
    """`said` are the standing decisions about one concept, oldest first."""

    said: list[Statement] = field(default_factory=list)

    def of_kind(self, verdict: str) -> list[Statement]:
        return [s for s in self.said if s.verdict == verdict]

    @property
    def status(self) -> str:
        return grouping.status_by(self.said)

    @property
    def replacement(self) -> int | None:
        """A term of the concept that replaces a deprecated one."""
        given = [s.value for s in self.of_kind(Verdict.STATUS) if s.value["status"] == self.status]
        return given[-1].get("replacement") if given else None

    @property
    def definition(self) -> str:
        return next((s.value["text"] for s in reversed(self.of_kind(Verdict.DEFINITION))), "")

    @property
    def mappings(self) -> list[Mapping]:
        """The latest word on each entry. In a vocabulary, a match and 'none' end each other."""
        kept: list[Mapping] = []
        for s in self.of_kind(Verdict.MAPPING):
            new = Mapping(**s.value, decision=s.id)
            kept = [
                old
                for old in kept
                if old.vocabulary != new.vocabulary
                or (old.code != new.code and NO_MATCH not in (old.match, new.match))
            ]
            kept.append(new)
        return kept


def anchor_of(members: Collection[Member]) -> int:
    """The term that a decision about the concept names. A listed term outlasts a discovered one."""
    return min(members, key=lambda member: (not member.codes, prominence(member))).term


def facts_in(component: Component) -> dict[int, Facts]:
    """By concept, for those that have any."""
    found: dict[int, Facts] = defaultdict(Facts)
    if about := grouping.about_concepts(component.standing):
        partition = grouping.arrange(component.members, component.standing)
        concept_of = {
            partition.root[t]: m.concept for t, m in component.members.items() if m.concept
        }
        for term, statement in about:
            if concept := concept_of.get(partition.root.get(term, 0)):
                found[concept].said.append(statement)
    return found


def facts_of(version: int, concepts: Collection[int]) -> dict[int, Facts]:
    """Every one of these concepts has an entry."""
    members = store.load_members(version, concepts=concepts)
    found = facts_in(load_component(version, members)) if members else {}
    return {concept: found.get(concept, Facts()) for concept in concepts}


def components_with(version: int, verdicts: Collection[str]) -> Iterator[Component]:
    """Those that a standing decision of these kinds names, a few at a time. Some may repeat."""
    named = statements(
        "d.status = 'standing' AND d.verdict IN :kinds", kinds=sorted(map(str, verdicts))
    )
    for chunk in database.chunks(sorted({s.left for s in named}), CONCEPTS_AT_ONCE):
        yield load_component(version, chunk)


def all_facts(version: int) -> dict[int, Facts]:
    return {
        concept: facts
        for component in components_with(version, OF_CONCEPTS)
        for concept, facts in facts_in(component).items()
    }


def replacements(version: int, facts: Sequence[Facts]) -> dict[int | None, int | None]:
    """By the term that a deprecation names, its concept now."""
    terms = {term for own in facts if own.status != CANDIDATE and (term := own.replacement)}
    return {
        term: member.concept
        for chunk in database.chunks(terms)
        for term, member in store.load_members(version, terms=chunk).items()
    }
