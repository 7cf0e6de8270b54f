"""Which group of terms carries which concept id."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

Holdings = Mapping[int, Collection[int]]  # concept id -> its terms


def inherit_ids(
    groups: Sequence[Collection[int]], current: Holdings, former: Holdings, founders: Holdings
) -> list[int | None]:
    """An id for each group, or None where no id claims it.

    An id claims one group: that with most of the terms it was made for, then with most of those it
    has now. So it never leaves with terms that joined it later. Of a group's claimants the largest
    overlap wins, and retired ids come last, except that an exact match revives one.
    """
    group_of = {term: index for index, group in enumerate(groups) for term in group}
    claims = []
    for retired, holdings in enumerate((current, former)):
        for concept, terms in holdings.items():
            first = founders.get(concept, ())
            now, then = (
                Counter(group_of[t] for t in own if t in group_of) for own in (terms, first)
            )
            if now:
                *_, index = min((-then[i], -now[i], len(groups[i]), i) for i in now)
                size = len(groups[index])
                exact = len(terms) == now[index] == size or len(first) == then[index] == size
                strangers = len(terms) + size - 2 * now[index]
                claims.append((not exact, retired, -now[index], strangers, concept, index))
    ids: list[int | None] = [None] * len(groups)
    for *_, concept, index in sorted(claims, reverse=True):
        ids[index] = concept
    return ids


def holdings(pairs: Collection[tuple[int, int | None]]) -> dict[int, set[int]]:
    """Group (term, concept) pairs by concept."""
    terms: dict[int, set[int]] = defaultdict(set)
    for term, concept in pairs:
        if concept is not None:
            terms[concept].add(term)
    return dict(terms)
