"""The machine's groups plus the standing decisions give the concepts. No database here.

Decisions outrank vocabularies, which outrank the machine.
"""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import combinations, pairwise

from rapidfuzz.fuzz import token_sort_ratio

from curation.verdicts import OF_CONCEPTS, RELATING, SEPARATING, Statement, Verdict
from kg.graph.members import APPROVED, CANDIDATE, DEPRECATED, Member, Summary, summarise
from kg.graph.partition import Partition
from kg.types.scheme import as_vote

Members = Mapping[int, Member]

_OPPOSITE: dict[str, str] = {
    Verdict.IS_TERM: Verdict.NOT_A_TERM,
    Verdict.NOT_A_TERM: Verdict.IS_TERM,
}


def _links(statements: Iterable[Statement], verdicts: Collection[str]) -> list[tuple[int, int]]:
    return [(s.left, s.right) for s in statements if s.verdict in verdicts and s.right is not None]


def joined_by_decisions(terms: Iterable[int], statements: Iterable[Statement]) -> Partition:
    partition = Partition(terms)
    for a, b in _links(statements, [Verdict.SAME]):
        partition.merge(a, b)
    return partition


def about_concepts(statements: Sequence[Statement]) -> list[tuple[int, Statement]]:
    """Each decision about a whole concept, with the term that it goes with now."""
    found: list[tuple[int, Statement]] = []
    for s in statements:
        if s.verdict in OF_CONCEPTS:
            found.append((s.left, s))
        elif s.verdict == Verdict.REANCHOR:
            found = [(s.left if term == s.right else term, own) for term, own in found]
    return found


def status_by(said: Iterable[Statement]) -> str:
    """Of two concepts that were merged, the approved one decides."""
    given = {s.value["status"] for s in said if s.verdict == Verdict.STATUS}
    return next((status for status in (APPROVED, DEPRECATED) if status in given), CANDIDATE)


def arrange(members: Members, statements: Sequence[Statement]) -> Partition:
    """Every member in its group, rejected ones too. `members` holds both ends of each tie.

    A concept with a status holds the terms that it had then, and the machine adds none.
    """
    partition = joined_by_decisions(members, statements)
    machine_groups: dict[int, list[Member]] = defaultdict(list)
    for term in sorted(members):
        member = members[term]
        partition.add_codes(term, member.codes)
        if member.machine_group is not None and member.source is None:
            machine_groups[member.machine_group].append(member)
    pinned: dict[int, set[int]] = defaultdict(set)
    for anchor, term in _links(statements, [Verdict.PIN]):
        pinned[anchor] |= {anchor, term}
    pinned_groups = [[members[term] for term in sorted(terms)] for terms in pinned.values()]

    reach = joined_by_decisions(members, statements)
    for group in (*machine_groups.values(), *pinned_groups):
        for member in group:
            reach.merge(group[0].term, member.term)
    apart: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for a, b in _links(statements, SEPARATING):
        if a in members and b in members and reach.together(a, b):
            apart[reach.root[a]].append((a, b))

    def rebuild(groups: Iterable[list[Member]], heeds_codes: bool) -> None:
        links = [
            link
            for group in filter(None, groups)
            for link in _machine_links(group, contested=reach.root[group[0].term] in apart)
        ]
        for by_machine, _, a, b in sorted(links):
            roots = {partition.root[a], partition.root[b]}
            if len(roots) == 1 or (heeds_codes and by_machine and partition.codes_clash(a, b)):
                continue
            forbidden = apart.get(reach.root[a], ())
            if not any({partition.root[x], partition.root[y]} == roots for x, y in forbidden):
                partition.merge(a, b)

    rebuild(pinned_groups, heeds_codes=False)
    closed = {
        term
        for anchor, s in about_concepts(statements)
        if status_by([s]) != CANDIDATE
        for term in partition.group(anchor)
    }
    groups: Iterable[list[Member]] = machine_groups.values()
    rebuild(([m for m in group if m.term not in closed] for group in groups), heeds_codes=True)
    _follow_sources(members, statements, partition, closed)
    return partition


def _follow_sources(
    members: Members, statements: Sequence[Statement], partition: Partition, closed: Collection[int]
) -> None:
    """A machine's translation goes where its source goes, unless a decision has placed it."""
    barred: dict[int, list[int]] = defaultdict(list)
    for a, b in _links(statements, SEPARATING):
        barred[a].append(b)
        barred[b].append(a)
    placed = {*closed, *(s.left for s in statements if s.verdict == Verdict.IS_TERM)}
    for term, member in members.items():
        if (source := member.source) not in members or source is None or source in closed:
            continue
        roots = {partition.root.get(other) for other in barred.get(term, ())}
        is_free = term not in placed and len(partition.group(term)) == 1
        if is_free and partition.root[source] not in roots:
            partition.merge(source, term)


def _machine_links(group: list[Member], contested: bool) -> list[tuple[bool, float, int, int]]:
    """Links that rebuild a machine group, as (not by a vocabulary, distance, term, term)."""
    if contested:
        # When a group has to split, each term follows the side that it is spelled most like.
        return [
            (not any(code in b.codes for code in a.codes), -_likeness(a, b), a.term, b.term)
            for a, b in combinations(group, 2)
        ]
    by_code: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for member in group:
        for code in member.codes:
            by_code[tuple(code)].append(member.term)
    anchor = next((member for member in group if member.codes), group[0])
    return [(False, 0.0, a, b) for terms in by_code.values() for a, b in pairwise(terms)] + [
        (True, 0.0, anchor.term, member.term) for member in group if member is not anchor
    ]


def _likeness(a: Member, b: Member) -> float:
    return token_sort_ratio(a.text.lower(), b.text.lower())


def _present(members: Members, statements: Sequence[Statement], partition: Partition) -> set[int]:
    """The terms that get a concept. A translation needs its source's, or a decision."""
    rejected = {s.left for s in statements if s.verdict == Verdict.NOT_A_TERM}
    wrong = {b for _, b in _links(statements, [Verdict.MISTRANSLATED])}
    asked = (Verdict.UNSURE, Verdict.BOUNDARY, Verdict.UNRELATED, Verdict.MISTRANSLATED)
    named = {term for s in statements if s.verdict not in asked for term in s.terms}
    named -= wrong - {term for pair in _links(statements, [Verdict.SAME]) for term in pair}
    named |= {s.left for s in statements if s.verdict == Verdict.IS_TERM}
    found = {
        term
        for term, m in members.items()
        if term in named or (m.machine_group is not None and m.source is None)
    } - rejected
    following = {
        term
        for term, m in members.items()
        if m.source is not None and m.source in found and partition.together(m.source, term)
    }
    return found | (following - rejected)


def concepts(members: Members, statements: Sequence[Statement]) -> list[tuple[list[int], Summary]]:
    """Each concept's terms and summary. `statements` are in log order, so the last one wins."""
    accepted = {s.left: as_vote(s.value) for s in statements if s.verdict == Verdict.IS_TERM}
    partition = arrange(members, statements)
    present = _present(members, statements, partition)
    preferred, types = {}, {}
    for s in statements:
        if s.left in present and s.verdict == Verdict.PREFERRED:
            preferred[partition.root[s.left]] = s.left
        elif s.left in members and s.verdict == Verdict.TYPES:
            types[partition.root[s.left]] = s.value
    said: dict[int, list[Statement]] = defaultdict(list)
    for term, s in about_concepts(statements):
        said[partition.root[term]].append(s)
    result = []
    for group in partition.groups():
        if terms := [term for term in group if term in present]:
            root, votes = partition.root[group[0]], [accepted[t] for t in terms if t in accepted]
            summary = summarise([members[term] for term in terms], types.get(root, ()), votes)
            if root in preferred:
                summary = summary._replace(preferred=preferred[root])
            if root in said:
                summary = summary._replace(status=status_by(said[root]))
            result.append((terms, summary))
    return result


def contradicted(
    members: Members, standing: Sequence[Statement], proposed: Sequence[Statement]
) -> list[Statement]:
    """The standing decisions that must give way if the proposed ones are to hold."""
    kept, found = list(standing), []

    def give_way(statements: list[Statement]) -> None:
        found.extend(statements)
        kept[:] = [s for s in kept if s not in statements]

    separations = [s for s in proposed if s.verdict in SEPARATING]
    for new in separations:
        while path := same_path(kept, *new.terms):
            give_way([max(path, key=lambda s: s.id)])
        if new.is_a:
            root = arrange(members, kept + separations).root
            reverse = [root[term] for term in reversed(new.is_a)]
            give_way([s for s in kept if s.is_a and list(map(root.get, s.is_a)) == reverse])
    for new in proposed:
        # What was joined through a term cannot stay joined if it is no term.
        links = [s for s in kept if s.verdict == Verdict.SAME and new.left in s.terms]
        if new.verdict == Verdict.NOT_A_TERM and len({t for s in links for t in s.terms}) > 2:
            give_way(links)
        if new.verdict in _OPPOSITE:
            give_way([s for s in kept if (s.verdict, s.left) == (_OPPOSITE[new.verdict], new.left)])
    if relating := [s for s in proposed if s.verdict in RELATING]:
        group_of = arrange(members, kept + separations).root.get
        for new in relating:
            if triple := new.triple(group_of):
                give_way(
                    [s for s in kept if s.triple(group_of) == triple and s.denies != new.denies]
                )
    if merges := _links(proposed, [Verdict.SAME]):
        partition = arrange(members, kept + separations)
        for a, b in merges:
            sides = {partition.root[a], partition.root[b]}
            across = [
                s
                for s in kept
                if s.verdict in SEPARATING and set(map(partition.root.get, s.terms)) == sides
            ]
            give_way(
                across + [s for s in kept if s.verdict == Verdict.NOT_A_TERM and s.left in (a, b)]
            )
            partition.merge(a, b)
    return found


def same_path(statements: Sequence[Statement], start: int, goal: int) -> list[Statement]:
    """The shortest chain of 'same' decisions between two terms; empty if there is none."""
    steps: dict[int, list[tuple[int, Statement]]] = defaultdict(list)
    for s in statements:
        if s.verdict == Verdict.SAME and s.right is not None:
            steps[s.left].append((s.right, s))
            steps[s.right].append((s.left, s))
    paths: dict[int, list[Statement]] = {start: []}
    queue = deque([start])
    while queue:
        term = queue.popleft()
        for other, statement in steps[term]:
            if other not in paths:
                paths[other] = [*paths[term], statement]
                queue.append(other)
    return paths.get(goal, [])
