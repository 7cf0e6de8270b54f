"""Brings a version's concepts, occurrences and queues in line with decisions that changed."""

from collections.abc import Collection, Iterable
from typing import Any

from curation import queue
from curation.regrouping import regroup, statements
from curation.terms import overlay
from curation.terms.rules import anchor
from curation.verdicts import MARKING, Statement
from kg import database, jobs
from kg.graph import sightings, store
from kg.models import GraphVersion

# So many are recounted while the curator waits. A job does the rest.
DOCUMENTS_AT_ONCE = 150


def regroup_terms(
    version: int, terms: Collection[int], live_ids: dict[int, int] | None = None
) -> None:
    if terms:
        queue.synchronise(version, regroup(version, terms, live_ids))


def refresh(
    version: int, decisions: Collection[Statement], live_ids: dict[int, int] | None = None
) -> None:
    """Call it under the graph lock."""
    regroup_terms(version, {term for s in decisions for term in s.terms}, live_ids)
    if not (marking := [s for s in decisions if s.verdict in MARKING]):
        return
    documents = overlay.documents_touched(version, marking)
    _recount(version, documents[:DOCUMENTS_AT_ONCE])
    tagging = GraphVersion.objects.values_list("tagging", flat=True).get(pk=version)
    if documents[DOCUMENTS_AT_ONCE:] or sightings.unsearched(tagging, _anchors(marking)):
        ids = [s.id for s in marking]
        jobs.enqueue(jobs.create("recount", "Recount mentions", recount, version=version, ids=ids))


def _anchors(decisions: Iterable[Statement]) -> set[int]:
    return {term for s in decisions if (term := anchor(s))}


def _recount(version: int, documents: Collection[int]) -> None:
    if documents:
        regroup_terms(version, overlay.recount(version, documents))


def recount(reporter: jobs.Reporter, version: int, ids: list[int]) -> dict[str, Any]:
    return {"documents": recount_for(reporter, version, statements("d.id IN :ids", ids=ids))}


def recount_for(reporter: jobs.Reporter, version: int, decisions: Collection[Statement]) -> int:
    """Every document that the decisions touch, in short transactions. Returns how many."""
    row = GraphVersion.objects.filter(pk=version).select_related("tagging")
    if (found := row.first()) is None:
        return 0
    sightings.search(found.tagging, _anchors(decisions), reporter.progress)
    documents = overlay.documents_touched(version, decisions)
    for done, chunk in enumerate(database.chunks(documents, DOCUMENTS_AT_ONCE)):
        with store.graph_lock():
            if row.exists():
                _recount(version, chunk)
        reporter.progress(done * DOCUMENTS_AT_ONCE, len(documents))
        database.let_others_write()
    return len(documents)
