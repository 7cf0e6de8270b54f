"""Writes a run's result as a hidden version of the graph, then makes it live in one step."""

import json
from collections.abc import Sequence

import polars as pl
from django.utils import timezone

from curation import log, queue, replay
from curation.models import QueueCount, ReviewItem
from curation.regrouping import write_version
from curation.synonyms.answers import QUEUE
from curation.synonyms.enqueueing import Pair, enqueue
from kg import database, jobs
from kg.graph import store
from kg.graph.members import Member
from kg.models import ConceptState, Graph, GraphVersion, Membership, Occurrence, Tagging
from mlpipeline.artifacts import Artifact, Report

CATCH_UP_ROUNDS = 5
PHASES = 5


def publish(reporter: jobs.Reporter, discovery: Artifact, grouping: Artifact) -> Report:
    prune()
    try:
        terms = discovery.table("terms")
        ids = store.ensure_terms(terms.select("text", "sense").iter_rows())
        reporter.progress(1, PHASES)
        version = GraphVersion.objects.create(
            job=reporter.job,
            tagging=_store_occurrences(reporter, discovery, ids),
            discovered_count=len(terms.filter(origin="discovered")),
        )
        reporter.progress(2, PHASES)
        position = log.position()
        members = _members(terms.with_columns(grouping.table("groups")), ids)
        graph, concepts = write_version(version.pk, members, store.live_version_id())
        reporter.progress(3, PHASES)
        doubts = grouping.table("doubts").iter_rows()
        enqueue(
            version.pk, (Pair(ids[a], ids[b], *rest) for a, b, *rest in doubts), graph, concepts
        )
        database.refresh_statistics()
        replay.relearn(version.pk)
        reporter.progress(4, PHASES)
        _switch(version, position)
    finally:
        prune()
    version.refresh_from_db()
    return {
        "terms": version.term_count,
        "concepts": version.concept_count,
        "discovered": version.discovered_count,
        "pairs to review": queue.open_count(QUEUE, version.pk),
    }


def _store_occurrences(reporter: jobs.Reporter, discovery: Artifact, ids: Sequence[int]) -> Tagging:
    tagging, _ = Tagging.objects.get_or_create(
        artifact=discovery.key, defaults={"job": reporter.job}
    )
    if not tagging.finished:
        found = discovery.table("occurrences").iter_rows()
        rows = ((tagging.pk, ids[term], document, spans) for term, document, spans in found)
        database.insert(Occurrence, "tagging_id term_id document_id spans", rows)
        tagging.finished = True
        tagging.save()
    return tagging


def _members(terms: pl.DataFrame, ids: Sequence[int]) -> dict[int, Member]:
    return {
        term: Member(
            term,
            row["text"],
            None if row["origin"] == Membership.Origin.AMBIGUOUS else ids[row["group"]],
            row["origin"],
            row["count"],
            row["codes"],
            json.loads(row["type_votes"]),
            row["is_heading"],
        )
        for term, row in zip(ids, terms.iter_rows(named=True), strict=True)
    }


def _switch(version: GraphVersion, position: int) -> None:
    """Curators keep deciding, so catch up unlocked until little is left to do under the lock."""
    for _ in range(CATCH_UP_ROUNDS):
        if position != log.position():
            position = replay.catch_up(version.pk, position)
    replay.carry_over(store.live_version_id(), version.pk)
    with store.graph_lock() as live:
        replay.catch_up(version.pk, position)
        replay.carry_over(live, version.pk)
        GraphVersion.objects.filter(pk=version.pk).update(published_at=timezone.now())
        Graph.objects.update(previous=live, live=version)


def prune() -> None:
    """Delete every version but the live and the previous one, and what only they used."""
    kept = [pk for pk in Graph.objects.values_list("live", "previous").get() if pk]
    for version in GraphVersion.objects.exclude(pk__in=kept):
        for model in (ReviewItem, QueueCount, ConceptState, Membership):
            database.delete_in_batches(model.objects.filter(version=version))
        version.delete()
    for tagging in Tagging.objects.filter(graphversion=None):
        Tagging.objects.filter(pk=tagging.pk).update(finished=False)
        database.delete_in_batches(Occurrence.objects.filter(tagging=tagging))
        tagging.delete()
