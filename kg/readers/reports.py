"""What the readers saw and passed over, for a preview or an import's result."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

FILES_DESCRIBED = 20


@dataclass
class Report:
    files: dict[str, dict[str, str]] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter)


_current = ContextVar[Report | None]("report", default=None)


@contextmanager
def collecting() -> Iterator[Report]:
    with _current.set(report := Report()):
        yield report


def describe(name: str, **facts: str) -> None:
    if (report := _current.get()) and (name in report.files or len(report.files) < FILES_DESCRIBED):
        report.files.setdefault(name, {}).update(facts)


def skip(reason: str, count: int = 1) -> None:
    if count and (report := _current.get()):
        report.skipped[reason] += count
