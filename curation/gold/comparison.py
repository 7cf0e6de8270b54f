"""Pairs of raters side by side, over the passages that both have finished."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, combinations
from typing import Any, NamedTuple

from curation.gold import blindness, marked, related, sets
from curation.models import GoldSet, Prediction
from curation.models.gold import Machine
from kg import database
from kg.annotated import relations
from kg.annotated.relations import Relation
from kg.models import Document
from kg.text.spans import Span, align
from termloom.accounts.models import User

# Each has a space, which no person's name has.
_MACHINES = {f"the {machine}": machine for machine in Machine}
MACHINE_NAMES = frozenset(_MACHINES)


class Shared[Item: (Span, Relation)](NamedTuple):
    raters: tuple[str, str]
    document: int  # the id of the Document
    first: list[Item]
    second: list[Item]

    @property
    def is_between_people(self) -> bool:
        return MACHINE_NAMES.isdisjoint(self.raters)


class Difference[Item: (Span, Relation)](NamedTuple):
    shared: Shared[Item]
    first: Item | None
    second: Item | None

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(span.label if span else "" for span in (self.first, self.second))

    @property
    def versions(self) -> list[list[Item]]:
        """All that each rater marked at this place."""
        own = [item for item in (self.first, self.second) if item]
        sides = self.shared.first, self.shared.second
        return [[item for item in side if any(map(item.overlaps, own))] for side in sides]


def shown_name(rater: str) -> str:
    """A machine's in the reader's language."""
    return str(_MACHINES[rater].label) if rater in _MACHINES else rater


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
                spans[f"the {found.machine}"] = list(filter(passage.holds, found.spans))
            shared += [
                Shared((a, b), document, spans[a], spans[b]) for a, b in combinations(spans, 2)
            ]
    return shared


def shared_relations(gold_set: GoldSet, user: User | None) -> list[Shared[Relation]]:
    """Between people, as no machine marks relations. Empty unless one of them has marked any."""
    if not gold_set.relation_labels:
        return []
    with database.snapshot():
        hidden, ratings = blindness.hidden_from(user), related.finished_ratings(gold_set)
        passages = sets.passages_of(gold_set).order_by("pk")
        shared = [
            Shared((a, b), document, ratings[pk][a], ratings[pk][b])
            for pk, document in passages.values_list("pk", "gold_document__document")
            if document not in hidden
            for a, b in combinations(ratings[pk], 2)
        ]
    return shared if any(each.first or each.second for each in shared) else []


def aligned(first: Collection[Any], second: Collection[Any], matching: str) -> list[Any]:
    """Pairs off two raters' spans, or their relations."""
    is_relation = isinstance(next(chain(first, second), None), Relation)
    return (relations.align if is_relation else align)(first, second, matching)


def differing(first: Collection[Any], second: Collection[Any]) -> list[tuple[Any, ...]]:
    """Each item that the other side lacks, beside one that overlaps it, in the text's order."""

    def place(pair: tuple[Any, ...]) -> Any:
        return min(x.order if isinstance(x, Relation) else x for x in pair if x)

    return sorted((pair for pair in aligned(first, second, "any") if pair[0] != pair[1]), key=place)


def differences(shared: Collection[Shared], matching: str) -> Iterator[Difference]:
    """The spans or relations that count against a figure."""
    for each in shared:
        unmatched = [(a, b) for a, b in aligned(each.first, each.second, matching) if not (a and b)]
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
