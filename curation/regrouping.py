"""Applies the standing decisions to a version: to the terms a click touched, or to all."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from curation import grouping
from curation.verdicts import TYING, Statement
from kg import database
from kg.graph import ledger, store
from kg.graph.identity import Holdings, holdings
from kg.graph.members import Member, Summary
from kg.models import ChangedConcept, FormerTerm, GraphVersion, Membership, Term

_DECISIONS = """SELECT d.verdict, d.left_id, d.right_id, d.value, d.derived, d.id
    FROM curation_decision d"""


@dataclass
class Component:
    """Terms that no machine group and no decision ties to any term outside."""

    members: dict[int, Member]
    standing: list[Statement]


def statements(condition: str, **parameters: object) -> list[Statement]:
    rows = database.select(f"{_DECISIONS} WHERE {condition} ORDER BY d.id", **parameters)
    return [
        Statement(verdict, left, right, value and json.loads(value), bool(derived), pk)
        for verdict, left, right, value, derived, pk in rows
    ]


def standing_at(position: int) -> list[Statement]:
    """Replay the log: the decisions that stood after the judgement with this id."""
    return statements(
        """'standing' = (SELECT c.after FROM curation_change c
        WHERE c.decision_id = d.id AND c.cause_id <= :position ORDER BY c.id DESC LIMIT 1)""",
        position=position,
    )


def load_component(version: int, terms: Iterable[int]) -> Component:
    """The component of these terms. A term that the version lacks is added to it."""
    members: dict[int, Member] = {}
    standing: list[Statement] = []
    concepts: set[int] = set()
    groups: set[int] = set()
    wanted = set(terms)
    while wanted:
        members |= store.load_members(version, terms=wanted)
        if missing := curators_terms(wanted - members.keys()):
            store.insert_members(version, missing.values())
            members |= missing
        # Whole concepts at once: following a chain of decisions would take a round for each link.
        reached = {m.concept for m in members.values() if m.concept is not None}
        members |= store.load_members(version, concepts=reached - concepts, known=members)
        concepts = reached
        reached = {m.machine_group for m in members.values() if m.machine_group is not None}
        members |= store.load_members(version, machine_groups=reached - groups, known=members)
        groups = reached
        standing = statements(
            "(d.left_id IN :terms OR d.right_id IN :terms) AND d.status = 'standing'",
            terms=set(members),
        )
        wanted = {t for s in standing if s.verdict in TYING for t in s.terms} - members.keys()
    return Component(members, standing)


def curators_terms(terms: Collection[int]) -> dict[int, Member]:
    """Members for terms that only decisions keep in the graph."""
    return {
        term: Member(term, text, None, Membership.Origin.CURATOR.value)
        for chunk in database.chunks(terms)
        for term, text in Term.objects.filter(pk__in=chunk).values_list("pk", "text")
    }


def _place(component: Component, current: Holdings, former: Holdings) -> dict[int, Summary]:
    """Set each member's concept, and return the concepts."""
    concepts = grouping.concepts(component.members, component.standing)
    # The next run may word its translations otherwise, so they have no say in an id.
    translated = {term for term, member in component.members.items() if member.source}
    lasting = [[t for t in terms if t not in translated] or terms for terms, _ in concepts]
    ids = ledger.assign_ids(lasting, current, former)
    for member in component.members.values():
        member.concept = None
    for concept, (terms, _) in zip(ids, concepts, strict=True):
        for term in terms:
            component.members[term].concept = concept
    return {concept: summary for concept, (_, summary) in zip(ids, concepts, strict=True)}


def write_version(
    version: int, members: dict[int, Member], live: int | None
) -> tuple[Component, dict[int, Summary]]:
    """Fill a hidden version from the machine's members, with ids inherited from the live one."""
    standing = statements("d.status = 'standing'")
    named = {term for statement in standing for term in statement.terms}
    component = Component(members | curators_terms(named - members.keys()), standing)
    current = holdings(Membership.objects.filter(version=live or 0).values_list("term", "concept"))
    former = holdings(FormerTerm.objects.values_list("term", "concept"))
    summaries = _place(component, current, {c: t for c, t in former.items() if c not in current})
    store.insert_members(version, component.members.values())
    store.insert_concepts(version, summaries)
    if live:
        now = holdings([(term, member.concept) for term, member in component.members.items()])
        changed = ((version, c) for c, terms in now.items() if terms != current.get(c))
        database.insert(ChangedConcept, "version_id concept_id", changed)
    _count(version, sum(s.term_count for s in summaries.values()), len(summaries))
    return component, summaries


def regroup(
    version: int, terms: Iterable[int], live_ids: Mapping[int, int] | None = None
) -> Component:
    """Recompute the concepts of these terms. Call it under the graph lock.

    `live_ids` (term to concept) lets a hidden version take over ids that curators' decisions
    gave out while it was being written.
    """
    component = load_component(version, terms)
    before = {term: member.concept for term, member in component.members.items()}
    old = holdings(before.items())
    former = holdings(
        database.select(
            """SELECT f.term_id, f.concept_id FROM kg_formerterm f WHERE f.concept_id IN (
                SELECT concept_id FROM kg_formerterm WHERE term_id IN :terms)
            AND NOT EXISTS (SELECT 1 FROM kg_conceptstate s
                WHERE s.version_id = :version AND s.concept_id = f.concept_id)""",
            terms=set(before),
            version=version,
        )
    )
    current: Holdings = old
    if live_ids:
        offered = _inheritable(version, before, live_ids)
        # A version that is rolled back to gets its own ids back, where they still fit.
        if GraphVersion.objects.filter(pk=version, published_at=None).exists():
            current = offered
        else:
            former |= {c: set(own) for c, own in offered.items() if c not in old}
    summaries = _place(component, current, former)

    moved: dict[int | None, list[int]] = {}
    for term, member in component.members.items():
        if member.concept != before[term]:
            moved.setdefault(member.concept, []).append(term)
    for concept, arrivals in moved.items():
        database.execute(
            "UPDATE kg_membership SET concept_id = :concept"
            " WHERE version_id = :version AND term_id IN :terms",
            concept=concept,
            version=version,
            terms=arrivals,
        )
    database.execute(
        "DELETE FROM kg_conceptstate WHERE version_id = :version AND concept_id IN :old",
        version=version,
        old=set(old),
    )
    store.insert_concepts(version, summaries)
    gained = sum(s.term_count for s in summaries.values()) - sum(map(len, old.values()))
    _count(version, gained, len(summaries) - len(old))
    return component


def _inheritable(
    version: int, before: Mapping[int, int | None], live_ids: Mapping[int, int]
) -> Holdings:
    elsewhere = store.load_members(version, concepts=set(live_ids.values()))
    taken = {member.concept for term, member in elsewhere.items() if term not in before}
    offered = {term: concept for term, concept in live_ids.items() if concept not in taken}
    return holdings([(term, offered.get(term, own)) for term, own in before.items()])


def _count(version: int, terms: int, concepts: int) -> None:
    if terms or concepts:
        database.execute(
            "UPDATE kg_graphversion SET term_count = term_count + :terms,"
            " concept_count = concept_count + :concepts WHERE id = :version",
            terms=terms,
            concepts=concepts,
            version=version,
        )
