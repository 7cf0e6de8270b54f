"""Turns a run's doubtful pairs into a hidden version's synonym queue."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from curation import queue
from curation.implications import Implications
from curation.models import QueueCount, ReviewItem
from curation.regrouping import Component
from curation.synonyms.answers import QUEUE, subject_of
from kg import database
from kg.graph.members import Summary
from kg.text.contrasts import difference_pattern
from kg.text.keys import language_of

AUDIT_EVERY = 15
MAX_PATTERN_LENGTH = 200


class Pair(NamedTuple):
    left: int
    right: int
    band: str
    reason: str
    cosine: float
    chance: float


def enqueue(
    version: int, pairs: Iterable[Pair], graph: Component, concepts: Mapping[int, Summary]
) -> int:
    """Write the items and return how many are open. Audit pairs keep their random order."""
    implications, voted = Implications(graph, {}), queue.voted_subjects()
    nothing = Summary(0, [], 1, 0)
    items: list[dict[str, Any]] = []
    for pair in pairs:
        terms = min(pair.left, pair.right), max(pair.left, pair.right)
        left, right = (graph.members[term] for term in terms)
        a, b = (concepts.get(member.concept or 0, nothing) for member in (left, right))
        subject, worth = subject_of(*terms), queue.benefit(a.size, b.size)
        audit = pair.band == ReviewItem.Band.AUDIT
        items.append(
            {
                "version_id": version,
                "queue_id": QUEUE,
                "subject": subject,
                "left_id": left.term,
                "right_id": right.term,
                "state": implications.state(
                    pair.band, terms, {left.concept, right.concept}, voted.get(subject)
                ),
                "band": pair.band,
                "reason": pair.reason,
                "cosine": pair.cosine,
                "prior": pair.chance,
                "chance": pair.chance,
                "benefit": worth,
                "priority": worth * pair.chance,
                # Learning would reorder the sample, which has to stay random.
                "pattern": ""
                if audit
                else difference_pattern(left.text, right.text)[:MAX_PATTERN_LENGTH],
                "language": language_of(left.text),
                "left_type": next(iter(a.types), ""),
                "right_type": next(iter(b.types), ""),
            }
        )
    waiting = [item for item in items if item["state"] == ReviewItem.State.OPEN]
    _mix_in_audits(waiting)
    # Neighbouring rows then share index pages. The sample keeps its place and its order.
    items.sort(key=lambda item: 0 if item["band"] == "audit" else item["left_id"])
    if items:
        database.insert(ReviewItem, " ".join(items[0]), (list(item.values()) for item in items))
    QueueCount.objects.create(version_id=version, queue_id=QUEUE, open=len(waiting))
    return len(waiting)


def _mix_in_audits(items: list[dict[str, Any]]) -> None:
    audits = [item for item in items if item["band"] == ReviewItem.Band.AUDIT]
    ranked = sorted(
        (i["priority"] for i in items if i["band"] != ReviewItem.Band.AUDIT), reverse=True
    )
    for number, item in enumerate(audits, 1):
        place = number * AUDIT_EVERY
        item["priority"] = ranked[place] if place < len(ranked) else -float(number)
