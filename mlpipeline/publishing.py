"""Writes a run's result as a hidden version of the graph, then makes it live in one step."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

import polars as pl
from django.utils import timezone

from curation import log, queue, replay
from curation.refreshing import recount_for
from curation.regrouping import Component, write_version
from curation.synonyms.answers import QUEUE
from curation.synonyms.enqueueing import Pair, enqueue
from curation.terminology.proposals import ask_proposals
from curation.terms import boundaries, candidates
from curation.terms.enqueueing import Question, enqueue_questions
from curation.terms.rules import anchor
from curation.translations.enqueueing import enqueue_translations
from kg import database, jobs
from kg.graph import ledger, sightings, store
from kg.graph.members import Member
from kg.models import Dropped, Graph, GraphVersion, Membership, Occurrence, Source, Tagging
from kg.types.editing import ensure_types
from mlpipeline.artifacts import Artifact, Report
from mlpipeline.models import VersionEvent
from mlpipeline.pruning import prune_versions
from mlpipeline.relation_sources import write_relations
from mlpipeline.sources import Selection
from mlpipeline.translated_terms import add_translations
from termloom.accounts.models import User

PHASES = 6
# The stages whose outputs a version is written from.
PUBLISHED = ("discovery", "questions", "grouping", "extraction", "translation")

Action = VersionEvent.Action
# Gives the reasons why a version must not go live unseen.
Gate = Callable[[jobs.Reporter, GraphVersion], Sequence[str]]


@contextmanager
def changing_versions() -> Iterator[None]:
    """One job at a time writes, compares, switches or deletes versions."""
    with jobs.lock("versions"):
        prune_versions()
        try:
            yield
        finally:
            prune_versions()


def publish(
    reporter: jobs.Reporter,
    made: Mapping[str, Artifact],
    vocabulary_types: bool = True,
    gate: Gate | None = None,
) -> Report:
    with changing_versions():
        version = _write(reporter, made, vocabulary_types)
        objections = gate(reporter, version) if gate else ()
        reporter.progress(5, PHASES)
        if objections:
            with store.graph_lock():
                drop_held(Action.SUPERSEDED)
                Graph.objects.update(held=version)
                _note(version.job_id, Action.HELD)
        else:
            go_live(reporter, version, Action.PUBLISHED, reporter.job.author)
        return report_on(version)


def report_on(version: GraphVersion) -> Report:
    version.refresh_from_db()
    return {
        "terms": version.term_count,
        "concepts": version.concept_count,
        "discovered": version.discovered_count,
        "pairs to review": queue.open_count(QUEUE, version.pk),
        "boundaries to review": queue.open_count(boundaries.QUEUE, version.pk),
        "terms to review": queue.open_count(candidates.QUEUE, version.pk),
        "relations to review": queue.open_count(queue.RELATIONS, version.pk),
        "translations to review": queue.open_count(queue.TRANSLATIONS, version.pk),
    }


def go_live(
    reporter: jobs.Reporter, version: GraphVersion, action: str, author: User | None
) -> None:
    """For a new, a held and the previous version alike. Call it inside `changing_versions`."""
    replay.bring_up_to_date(reporter, version)
    if leaving := store.live_version_id():
        ledger.retire_missing(leaving, version.pk)
    ask_proposals(version.pk)
    replay.carry_over(leaving, version.pk)
    with store.graph_lock() as live:
        position = replay.catch_up(version.pk, version.position)
        replay.carry_over(live, version.pk)
        GraphVersion.objects.filter(pk=live or 0).update(position=position)
        GraphVersion.objects.filter(pk=version.pk).update(published_at=timezone.now())
        Graph.objects.filter(held=version).update(held=None)
        if action == Action.PUBLISHED:
            drop_held(Action.SUPERSEDED)
        Graph.objects.update(previous=live, live=version)
        _note(version.job_id, action, author)


def drop_held(action: str, author: User | None = None) -> None:
    """Call it under the graph lock."""
    if run := Graph.objects.values_list("held__job", flat=True).get():
        Graph.objects.update(held=None)
        _note(run, action, author)


def _note(run: int, action: str, author: User | None = None) -> None:
    VersionEvent.objects.create(
        run_id=run, action=action, author=author, position=log.position(), at=timezone.now()
    )


def _write(
    reporter: jobs.Reporter, made: Mapping[str, Artifact], vocabulary_types: bool
) -> GraphVersion:
    terms, grouping = made["discovery"].table("terms"), made["grouping"]
    ids = store.ensure_terms(terms.select("text", "sense").iter_rows())
    reporter.progress(1, PHASES)
    tagging = _store_occurrences(reporter, made, ids)
    reporter.progress(2, PHASES)
    version = GraphVersion.objects.create(
        job=reporter.job,
        tagging=tagging,
        discovered_count=len(terms.filter(origin="discovered")),
        position=log.position(),
    )
    members = _members(terms.with_columns(grouping.table("groups")), ids)
    if not vocabulary_types:
        _prefer_predicted_types(members.values())
    translated = (
        add_translations(made["translation"], ids, members) if "translation" in made else []
    )
    graph, concepts = write_version(version.pk, members, store.live_version_id())
    reporter.progress(3, PHASES)
    doubts = grouping.table("doubts").iter_rows()
    enqueue(version.pk, (Pair(ids[a], ids[b], *rest) for a, b, *rest in doubts), graph, concepts)
    _ask(reporter, version, made["questions"], graph)
    write_relations(version.pk, made.get("extraction"), ids, graph, concepts)
    enqueue_translations(version.pk, translated, graph, concepts)
    database.refresh_statistics()
    recount_for(reporter, version.pk, [s for s in graph.standing if anchor(s)])
    replay.relearn(version.pk)
    reporter.progress(4, PHASES)
    return version


def _store_occurrences(
    reporter: jobs.Reporter, made: Mapping[str, Artifact], ids: Sequence[int]
) -> Tagging:
    discovery = made["discovery"]
    tagging, _ = Tagging.objects.get_or_create(
        artifact=discovery.key, defaults={"job": reporter.job}
    )
    if tagging.finished:
        return tagging
    found = (row for own in discovery.scan("occurrences").collect_batches() for row in own.rows())
    rows = ((tagging.pk, ids[term], document, spans) for term, document, spans in found)
    database.insert(Occurrence, "tagging_id term_id document_id spans", rows)
    judged = discovery.table("candidates")
    dropped = judged.filter(pl.col("reason") != "", pl.col("predictions") > 0).drop("chance")
    terms = store.ensure_terms((text, "") for text in dropped["text"])
    reasons = ((tagging.pk, t, *row[1:]) for t, row in zip(terms, dropped.iter_rows(), strict=True))
    database.insert(Dropped, "tagging_id term_id reason type predictions", reasons)
    ensure_types(set(judged["type"]))
    tagging.last_document = (
        made["documents"].scan("documents").select(pl.max("id")).collect().item() or 0
    )
    if not (chosen := Selection(reporter.job.arguments.get("corpora"))).has_every_corpus():
        tagging.corpora = sorted({each.source_id for each in chosen.imports(Source.Kind.CORPUS)})
    tagging.finished = True
    tagging.save()
    return tagging


def _ask(reporter: jobs.Reporter, version: GraphVersion, asked: Artifact, graph: Component) -> None:
    rows = asked.table("questions").rows()
    texts = list(dict.fromkeys(text for row in rows for text in row[:2] if text))
    id_of = dict(zip(texts, store.ensure_terms((text, "") for text in texts), strict=True))
    questions = [Question(id_of[term], id_of.get(longer), *rest) for term, longer, *rest in rows]
    dropped = Dropped.objects.filter(tagging=version.tagging).values_list("term", flat=True)
    shown = {*dropped, *(question.longer or question.term for question in questions)}
    decided = {term for statement in graph.standing if (term := anchor(statement))}
    sightings.search(version.tagging, shown | decided, reporter.progress)
    enqueue_questions(version.pk, questions, graph)


def _prefer_predicted_types(members: Collection[Member]) -> None:
    predicted = {member.machine_group for member in members if member.type_votes}
    for member in members:
        if member.machine_group in predicted:
            member.listed_types = {}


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
            listed_types=json.loads(row["listed_types"]),
        )
        for term, row in zip(ids, terms.iter_rows(named=True), strict=True)
    }
