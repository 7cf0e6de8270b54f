"""Turns a run's boundary disputes and doubtful terms into a hidden version's queues."""

from collections.abc import Iterable
from typing import NamedTuple

from curation import queue
from curation.implications import Implications
from curation.models import QueueCount, ReviewItem
from curation.regrouping import Component
from curation.terms import boundaries, candidates
from kg import database

COLUMNS = """version_id queue_id subject left_id right_id state band language left_type right_type
    reason pattern cosine prior chance benefit priority"""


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
    waiting, rows = dict.fromkeys([boundaries.QUEUE, candidates.QUEUE], 0), []
    for q in questions:
        if q.longer:
            name, subject = boundaries.QUEUE, boundaries.subject_of(q.term, q.longer)
        else:
            name, subject = candidates.QUEUE, candidates.subject_of(q.term)
        state = implications.state_of_string(q.longer or q.term, voted.get(subject))
        waiting[name] += state == ReviewItem.State.OPEN
        about = version, name, subject, q.term, q.longer, state, "", q.language, q.type, ""
        rows.append((*about, q.reason, "", 0, q.chance, q.chance, q.places, q.priority))
    database.insert(ReviewItem, COLUMNS, rows)
    for name, count in waiting.items():
        QueueCount.objects.create(version_id=version, queue_id=name, open=count)
