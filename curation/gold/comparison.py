"""Pairs of raters side by side, over the passages that both have finished."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from curation.gold import blindness, marked, sets
from curation.models import GoldSet, Prediction
from curation.models.gold import Machine
from kg import database
from kg.models import Document
from kg.text.spans import Span, align
from termloom.accounts.models import User

# Each has a space, which no person's name has.
MACHINE_NAMES = frozenset(map(str, Machine.labels))


class Shared(NamedTuple):
    raters: tuple[str, str]
    document: int  # the id of the Document
    first: list[Span]
    second: list[Span]

    @property
    def is_between_people(self) -> bool:
        return MACHINE_NAMES.isdisjoint(self.raters)


class Difference(NamedTuple):
    shared: Shared
    first: Span | None
    second: Span | None

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(span.label if span else "" for span in (self.first, self.second))

    @property
    def versions(self) -> list[list[Span]]:
        """All that each rater marked at this place."""
        own = [span for span in (self.first, self.second) if span]
        sides = self.shared.first, self.shared.second
        return [[span for span in side if any(map(span.overlaps, own))] for side in sides]


def machines_of(gold_set: GoldSet) -> list[str]:
    """Those that have marked some of the set."""
    predicted = Prediction.objects.filter(gold_document__gold_set=gold_set)
    return sorted(set(predicted.values_list("machine", flat=True)))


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
                spans[str(Machine(found.machine).label)] = list(filter(passage.holds, found.spans))
            shared += [
                Shared((a, b), document, spans[a], spans[b]) for a, b in combinations(spans, 2)
            ]
    return shared


def differing(first: Collection[Span], second: Collection[Span]) -> list[tuple[Span | None, ...]]:
    """Each span that the other side lacks, beside one that overlaps it, in the text's order."""
    pairs: list[tuple[Span | None, ...]] = [p for p in align(first, second, "any") if p[0] != p[1]]
    return sorted(pairs, key=lambda pair: min(filter(None, pair)))


def differences(shared: Collection[Shared], matching: str) -> Iterator[Difference]:
    """The spans that count against a figure."""
    for each in shared:
        unmatched = [(a, b) for a, b in align(each.first, each.second, matching) if not (a and b)]
        left, right = [a for a, _ in unmatched if a], [b for _, b in unmatched if b]
        yield from (Difference(each, *pair) for pair in differing(left, right))


def chosen_differences(
    shared: Collection[Shared],
    matching: str,
    *,
    raters: Sequence[str] = (),
    document: int = 0,
    label: str | None = None,
    cell: Sequence[str] = (),
) -> list[Difference]:
    """Those behind one figure of the report, or behind one `cell` of its confusion table."""
    shared = [s for s in shared if tuple(raters) in ((), s.raters) and document in (0, s.document)]
    if cell:
        return [d for d in differences(shared, "strict") if d.labels == tuple(cell)]
    return [d for d in differences(shared, matching) if label in (None, *d.labels)]


def reveal_figures(user: User, shared: Collection[Shared]) -> None:
    """A rater who could reopen after reading their figures could work out the other's marks."""
    own = {s.document for s in shared if user.username in s.raters and s.is_between_people}
    blindness.reveal(user, Document.objects.only("text_hash").in_bulk(own).values())


def reveal_differences(
    user: User, found: Sequence[Difference]
) -> list[tuple[Document, Difference]]:
    """Call it before showing them. Returns those that may be shown."""
    documents = Document.objects.in_bulk({each.shared.document for each in found})
    by_people = {d.shared.document for d in found if not MACHINE_NAMES.issuperset(d.shared.raters)}
    withheld = by_people - blindness.reveal(user, (documents[pk] for pk in by_people))
    return [(documents[d.shared.document], d) for d in found if d.shared.document not in withheld]
