"""Turns the triples that a run is least sure of into a hidden version's queue."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from django.utils.translation import gettext_noop

from curation import queue
from curation.implications import Implications
from curation.models import QueueCount, ReviewItem
from curation.regrouping import Component
from curation.terms.enqueueing import COLUMNS
from curation.triples.answers import QUEUE, subject_of
from kg import database
from kg.graph.members import Summary
from kg.text.keys import language_of

REASONS = {
    True: gettext_noop("In the graph as a prediction"),
    False: gettext_noop("Just short of the threshold"),
}


class Question(NamedTuple):
    head: int
    relation: int
    tail: int
    chance: float
    is_asserted: bool
    priority: float


def enqueue_triples(
    version: int, questions: Iterable[Question], graph: Component, concepts: Mapping[int, Summary]
) -> None:
    implications, voted, rows = Implications(graph, {}), queue.voted_subjects(), []
    for q in questions:
        subject, head, tail = subject_of(*q[:3]), graph.members[q.head], graph.members[q.tail]
        state = implications.state_of_triple(
            subject, head.concept, tail.concept, voted.get(subject)
        )
        types = [
            next(iter(concepts[end.concept].types), "") if end.concept else ""
            for end in (head, tail)
        ]
        about = version, QUEUE, subject, q.head, q.tail, state, "", language_of(head.text), *types
        rows.append((*about, REASONS[q.is_asserted], "", 0, q.chance, q.chance, 0, q.priority))
    database.insert(ReviewItem, COLUMNS, rows)
    waiting = sum(row[5] == ReviewItem.State.OPEN for row in rows)
    QueueCount.objects.create(version_id=version, queue_id=QUEUE, open=waiting)
