"""Adds questions to a version's queues after its run has filled them."""

from collections.abc import Collection
from typing import Any

from django.db.models import F

from curation.models import QueueCount, ReviewItem
from curation.refreshing import regroup_terms

_BLANK = dict.fromkeys(["band", "left_type", "right_type", "pattern"], "")


def question(chance: float, **fields: Any) -> ReviewItem:
    """Closed at first, so that regrouping opens, counts and weighs it."""
    numbers = {"cosine": 0, "prior": chance, "chance": chance, "benefit": 0, "priority": 0}
    return ReviewItem(state=ReviewItem.State.IMPLIED, **(_BLANK | numbers | fields))


def ask(version: int, items: Collection[ReviewItem]) -> None:
    """Under the graph lock. Each takes the place of any item on its subject."""
    stop_asking(ReviewItem.objects.filter(version=version, subject__in=[i.subject for i in items]))
    for name in {item.queue_id for item in items}:
        QueueCount.objects.get_or_create(version_id=version, queue_id=name, defaults={"open": 0})
    for item in items:
        item.version_id = version
    ReviewItem.objects.bulk_create(items)
    regroup_terms(version, {term for i in items for term in (i.left_id, i.right_id) if term})


def stop_asking(items: Any) -> None:
    """Under the graph lock. `items` is a query of them."""
    still_open = items.filter(state=ReviewItem.State.OPEN)
    for version, name in set(still_open.values_list("version", "queue")):
        closed = still_open.filter(version=version, queue=name).count()
        QueueCount.objects.filter(version=version, queue=name).update(open=F("open") - closed)
    items.delete()
