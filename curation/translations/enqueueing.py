"""Turns a run's translations into a hidden version's queue."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from curation import queue
from curation.filling import Row, fill
from curation.implications import Implications
from curation.regrouping import Component
from curation.translations.answers import QUEUE, subject_of
from kg.graph.members import Summary

MAX_ROUND_TRIP = 100


class Question(NamedTuple):
    source: int
    translation: int
    language: str
    round_trip: str
    cosine: float


def enqueue_translations(
    version: int, questions: Iterable[Question], graph: Component, concepts: Mapping[int, Summary]
) -> None:
    """First those that would join a term from the documents, then the frequent and doubtful."""
    implications, voted, rows = Implications(graph, {}), queue.voted_subjects(), []
    for q in questions:
        subject, source, target = subject_of(*q[:2]), *(graph.members[term] for term in q[:2])
        is_found = target.source is None
        if is_found and source.machine_group == target.machine_group:
            continue
        ends = source.concept, target.concept
        state = implications.state_of_translation(q[:2], ends, voted.get(subject))
        type_ = next(iter(concepts[source.concept].types), "") if source.concept else ""
        worth = (1 + math.log1p(source.count + target.count)) * (2 - q.cosine)
        about = subject, *q[:2], state, q.language, type_, q.round_trip[:MAX_ROUND_TRIP]
        priority = worth + queue.PROPOSALS_FIRST * is_found
        rows.append(Row(*about, priority, benefit=worth, cosine=q.cosine))
    fill(version, QUEUE, rows)
