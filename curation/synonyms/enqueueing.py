"""Turns a run's doubtful pairs into a hidden version's synonym queue."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from curation import queue
from curation.filling import Row, fill
from curation.implications import Implications
from curation.models import ReviewItem
from curation.regrouping import Component
from curation.synonyms.answers import QUEUE, subject_of
from kg.graph.members import Summary
from kg.text.contrasts import difference_pattern
from kg.text.keys import language_of

AUDIT, AUDIT_EVERY = ReviewItem.Band.AUDIT, 15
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
) -> None:
    """Audit pairs keep their random order."""
    implications, voted = Implications(graph, {}), queue.voted_subjects()
    nothing, rows = Summary(0, [], 1, 0), list[Row]()
    for pair in pairs:
        terms = min(pair.left, pair.right), max(pair.left, pair.right)
        left, right = (graph.members[term] for term in terms)
        a, b = (concepts.get(member.concept or 0, nothing) for member in (left, right))
        subject, worth = subject_of(*terms), queue.benefit(a.size, b.size)
        ends = {left.concept, right.concept}
        # Learning would reorder the sample, which has to stay random.
        pattern = "" if pair.band == AUDIT else difference_pattern(left.text, right.text)
        rows.append(
            Row(
                subject,
                *terms,
                implications.state(pair.band, terms, ends, voted.get(subject)),
                language_of(left.text),
                next(iter(a.types), ""),
                pair.reason,
                priority=worth * pair.chance,
                chance=pair.chance,
                benefit=worth,
                cosine=pair.cosine,
                right_type=next(iter(b.types), ""),
                band=pair.band,
                pattern=pattern[:MAX_PATTERN_LENGTH],
            )
        )
    _mix_in_audits(rows)
    # Neighbouring rows then share index pages. The sample keeps its place and its order.
    fill(version, QUEUE, sorted(rows, key=lambda row: 0 if row.band == AUDIT else row.left_id))


def _mix_in_audits(rows: list[Row]) -> None:
    waiting = [n for n, row in enumerate(rows) if row.state == ReviewItem.State.OPEN]
    ranked = sorted((rows[n].priority for n in waiting if rows[n].band != AUDIT), reverse=True)
    for number, n in enumerate((n for n in waiting if rows[n].band == AUDIT), 1):
        place = number * AUDIT_EVERY
        rows[n] = rows[n]._replace(
            priority=ranked[place] if place < len(ranked) else -float(number)
        )
