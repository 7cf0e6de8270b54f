"""Which group of terms carries which concept id."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

Holdings = Mapping[int, Collection[int]]  # concept id -> its terms


def inherit_ids(
    groups: Sequence[Collection[int]], current: Holdings, former: Holdings
) -> list[int | None]:
    """An id for each group, or None where no id ever had any of its terms.

    An id goes to a group with exactly its terms, then by largest overlap. Retired ids come
    after current ones, except that an exact match revives one: that is how undo restores ids.
    """
    group_of = {term: index for index, group in enumerate(groups) for term in group}
    claims = []
    for retired, holdings in enumerate((current, former)):
        for concept, terms in holdings.items():
            overlaps = Counter(group_of[term] for term in terms if term in group_of)
            for index, overlap in overlaps.items():
                strangers = len(terms) + len(groups[index]) - 2 * overlap
                claims.append((strangers > 0, retired, -overlap, strangers, concept, index))
    ids: list[int | None] = [None] * len(groups)
    taken = set()
    for *_, concept, index in sorted(claims):
        if ids[index] is None and concept not in taken:
            ids[index] = concept
            taken.add(concept)
    return ids


def holdings(pairs: Collection[tuple[int, int | None]]) -> dict[int, set[int]]:
    """Group (term, concept) pairs by concept."""
    terms: dict[int, set[int]] = defaultdict(set)
    for term, concept in pairs:
        if concept is not None:
            terms[concept].add(term)
    return dict(terms)
