"""The one span type, and the one scorer of spans."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

MATCHINGS = {
    "strict": "same boundaries and label",
    "overlap": "same label, boundaries overlap",
    "boundary": "same boundaries, any label",
}


class Span(NamedTuple):
    """Code-point offsets into a document, end exclusive."""

    start: int
    end: int
    label: str = ""

    def overlaps(self, other: Span) -> bool:
        return self.start < other.end and other.start < self.end

    def shifted(self, distance: int) -> Span:
        return Span(self.start + distance, self.end + distance, self.label)


class Mark(NamedTuple):
    """A span as a rater left it: how it came about, its concept's id and their comment."""

    start: int
    end: int
    label: str
    origin: str = ""
    concept: str = ""
    comment: str = ""

    @property
    def span(self) -> Span:
        return Span(self.start, self.end, self.label)


def clusters(spans: Iterable[Span]) -> Iterator[list[Span]]:
    """Runs of spans that overlaps tie together, in the order of the text."""
    cluster: list[Span] = []
    end = 0
    for span in sorted(spans):
        if cluster and span.start >= end:
            yield cluster
            cluster = []
        cluster.append(span)
        end = max(end, span.end)
    if cluster:
        yield cluster


def any_overlap(spans: Iterable[Span]) -> bool:
    return any(len(cluster) > 1 for cluster in clusters(spans))


_FITS = {
    "strict": lambda a, b: False,
    "overlap": lambda a, b: a.label == b.label and a.overlaps(b),
    "boundary": lambda a, b: a[:2] == b[:2],
    "any": Span.overlaps,
}


def align(
    first: Collection[Span], second: Collection[Span], matching: str = "strict"
) -> list[tuple[Span | None, Span | None]]:
    """Every span once, with its partner from the other side if it has one. Equal spans go first."""
    left, right = set(first), set(second)
    pairs: list[tuple[Span | None, Span | None]] = [(span, span) for span in left & right]
    for cluster in clusters(left ^ right):
        # Pairing off the span that ends first with its like leaves the most for the others.
        waiting = sorted(cluster, key=lambda span: (span.end, span))
        while waiting:
            span = waiting.pop(0)
            others = (s for s in waiting if (s in left) != (span in left))
            if partner := next((s for s in others if _FITS[matching](span, s)), None):
                waiting.remove(partner)
            pairs.append((span, partner) if span in left else (partner, span))
    return pairs


@dataclass(frozen=True)
class Counts:
    correct: int = 0
    spurious: int = 0
    missed: int = 0

    @property
    def precision(self) -> float:
        return self.correct / max(self.correct + self.spurious, 1)

    @property
    def recall(self) -> float:
        return self.correct / max(self.correct + self.missed, 1)

    @property
    def f1(self) -> float:
        return 2 * self.correct / max(2 * self.correct + self.spurious + self.missed, 1)

    @property
    def scores(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1}


def count_spans[Key: Hashable](
    predicted: Mapping[Key, Collection[Span]],
    gold: Mapping[Key, Collection[Span]],
    label: str | None = None,
) -> Counts:
    """Exact matches over the documents in `gold`; one that is absent was never annotated."""
    correct = spurious = missed = 0
    for document, spans in gold.items():
        for found, wanted in align(predicted.get(document, ()), spans):
            if (span := found or wanted) and label in (None, span.label):
                correct += found == wanted
                spurious += wanted is None
                missed += found is None
    return Counts(correct, spurious, missed)


def scores_by_label[Key: Hashable](
    predicted: Mapping[Key, Collection[Span]], gold: Mapping[Key, Collection[Span]]
) -> list[dict[str, Any]]:
    """First all spans together, under the empty label."""
    labels = {
        span.label for side in (predicted, gold) for key in gold for span in side.get(key, ())
    }
    found = (
        (label, count_spans(predicted, gold, label or None)) for label in ["", *sorted(labels)]
    )
    return [
        {"label": label, "spans": counts.correct + counts.missed}
        | {name: round(value, 4) for name, value in counts.scores.items()}
        for label, counts in found
    ]
