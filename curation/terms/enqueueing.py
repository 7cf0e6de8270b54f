"""Turns a run's boundary disputes and doubtful terms into a hidden version's queues."""

from collections.abc import Iterable
from typing import NamedTuple

from curation import queue
from curation.filling import Row, fill
from curation.implications import Implications
from curation.regrouping import Component
from curation.terms import boundaries, candidates


class Question(NamedTuple):
    term: int
    longer: int | None  # set for a boundary dispute
    language: str
    type: str
    reason: str
    places: int
    chance: float
    priority: float


def enqueue_questions(version: int, questions: Iterable[Question], graph: Component) -> None:
    implications, voted = Implications(graph, {}), queue.voted_subjects()
    rows: dict[str, list[Row]] = {boundaries.QUEUE: [], candidates.QUEUE: []}
    for q in questions:
        if q.longer:
            name, subject = boundaries.QUEUE, boundaries.subject_of(q.term, q.longer)
        else:
            name, subject = candidates.QUEUE, candidates.subject_of(q.term)
        state = implications.state_of_string(q.longer or q.term, voted.get(subject))
        about = subject, q.term, q.longer, state, q.language, q.type, q.reason
        rows[name].append(Row(*about, q.priority, q.chance, benefit=q.places))
    for name, own in rows.items():
        fill(version, name, own)
