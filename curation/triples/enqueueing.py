"""Turns the triples that a run is least sure of into a hidden version's queue."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from django.utils.translation import gettext_noop

from curation import queue
from curation.filling import Row, fill
from curation.implications import Implications
from curation.regrouping import Component
from curation.triples.answers import QUEUE, subject_of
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
        about = subject, q.head, q.tail, state, language_of(head.text), types[0]
        rows.append(Row(*about, REASONS[q.is_asserted], q.priority, q.chance, right_type=types[1]))
    fill(version, QUEUE, rows)
