"""The one span type, and the one scorer of spans."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

Key = TypeVar("Key", bound=Hashable)


class Span(NamedTuple):
    """Code-point offsets into a document, end exclusive."""

    start: int
    end: int
    label: str = ""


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


def count_spans(
    predicted: Mapping[Key, Collection[Span]], gold: Mapping[Key, Collection[Span]]
) -> Counts:
    """Exact matches over the documents in `gold`; one that is absent was never annotated."""
    correct = spurious = missed = 0
    for document, spans in gold.items():
        wanted, found = set(spans), set(predicted.get(document, ()))
        correct += len(wanted & found)
        spurious += len(found - wanted)
        missed += len(wanted - found)
    return Counts(correct, spurious, missed)
