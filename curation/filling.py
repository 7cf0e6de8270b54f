"""Fills a hidden version's queue in bulk."""

from collections.abc import Iterable
from typing import NamedTuple

from curation.models import QueueCount, ReviewItem
from kg import database


class Row(NamedTuple):
    """The columns of a ReviewItem."""

    subject: str
    left_id: int
    right_id: int | None
    state: str
    language: str
    left_type: str
    reason: str
    priority: float
    chance: float = 0
    benefit: float = 0
    cosine: float = 0
    right_type: str = ""
    band: str = ""
    pattern: str = ""


def fill(version: int, queue: str, rows: Iterable[Row]) -> None:
    rows, columns = list(rows), " ".join(["version_id queue_id prior", *Row._fields])
    database.insert(ReviewItem, columns, ((version, queue, row.chance, *row) for row in rows))
    waiting = sum(row.state == ReviewItem.State.OPEN for row in rows)
    QueueCount.objects.create(version_id=version, queue_id=queue, open=waiting)
