"""Pairs of raters side by side, over the passages that both have finished."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import combinations
from typing import NamedTuple

from curation.gold import blindness, marked, sets
from curation.models import GoldSet, Prediction
from curation.models.gold import Machine
from kg import database
from kg.text.spans import Span, align
from termloom.accounts.models import User


class Shared(NamedTuple):
    raters: tuple[str, str]
    document: int  # the id of the Document
    first: list[Span]
    second: list[Span]


class Difference(NamedTuple):
    raters: tuple[str, str]
    document: int
    first: Span | None
    second: Span | None


def machine_name(machine: str) -> str:
    """With a space, which no user's name has."""
    return str(Machine(machine).label)


def shared_passages(
    gold_set: GoldSet, user: User | None, machines: Collection[str] = ()
) -> list[Shared]:
    """Without what the user is blind to. A machine has finished all that it has marked."""
    with database.snapshot():
        hidden, ratings = blindness.hidden_from(user), marked.finished_ratings(gold_set)
        predicted: dict[int, list[Prediction]] = defaultdict(list)
        for found in Prediction.objects.filter(
            gold_document__gold_set=gold_set, machine__in=machines
        ).order_by("machine"):
            predicted[found.gold_document_id].append(found)
        passages = list(sets.passages_of(gold_set).select_related("gold_document").order_by("pk"))
    shared = []
    for passage in passages:
        if (document := passage.gold_document.document_id) not in hidden:
            spans = {name: [m.span for m in own] for name, own in ratings[passage.pk].items()}
            for found in predicted[passage.gold_document_id]:
                spans[machine_name(found.machine)] = list(filter(passage.holds, found.spans))
            shared += [
                Shared((a, b), document, spans[a], spans[b]) for a, b in combinations(spans, 2)
            ]
    return shared


def differences(shared: Collection[Shared], matching: str) -> Iterator[Difference]:
    """The spans that count against a figure, each beside the other rater's nearest like it."""
    for raters, document, first, second in shared:
        unmatched = [(a, b) for a, b in align(first, second, matching) if not (a and b)]
        left, right = [a for a, _ in unmatched if a], [b for _, b in unmatched if b]
        pairs = sorted(align(left, right, "any"), key=lambda pair: pair[0] or pair[1] or Span(0, 0))
        yield from (Difference(raters, document, a, b) for a, b in pairs)
