"""What a graph is made of, as Tables 1 to 3 of BIOS give it."""

from collections import Counter
from typing import NamedTuple

from django.db.models import Count
from django.utils.translation import gettext, gettext_noop

from kg.models import ConceptState, Membership

SIZES = {
    "1": 1,
    "2–5": 5,
    "6–10": 10,
    "11–20": 20,
    "21–30": 30,
    gettext_noop("over 30"): float("inf"),
}


class Share(NamedTuple):
    label: str
    amount: int
    share: float


class Census(NamedTuple):
    types: list[Share]  # of concepts; one with several types counts for each
    sizes: list[Share]  # of concepts, by their number of terms
    coverage: list[Share]  # of mentions, by how many of the most frequent terms are taken


def _shares(counts: dict[str, int], total: int) -> list[Share]:
    return [Share(label, count, count / total) for label, count in counts.items() if total]


def _coverage(version: int) -> list[Share]:
    mentioned = Membership.objects.filter(version=version, concept__isnull=False, count__gt=0)
    covered, taken, total, limit = {}, 0, 0, 10
    for each, terms in mentioned.values_list("count").annotate(n=Count("*")).order_by("-count"):
        while limit < taken + terms:
            covered[f"{limit:,}"] = total + each * (limit - taken)
            limit *= 10
        taken, total = taken + terms, total + each * terms
    return _shares(covered | {gettext("all {count:,}").format(count=taken): total}, total)


def census(version: int) -> Census:
    types, sizes = Counter[str](), Counter(dict.fromkeys(SIZES, 0))
    states = ConceptState.objects.filter(version=version).values_list("types", "term_count")
    for names, size, concepts in states.annotate(n=Count("*")):
        types.update(dict.fromkeys(names, concepts))
        sizes[next(label for label, most in SIZES.items() if size <= most)] += concepts
    return Census(
        _shares(dict(types.most_common()), sizes.total()),
        _shares({gettext(label): count for label, count in sizes.items()}, sizes.total()),
        _coverage(version),
    )
