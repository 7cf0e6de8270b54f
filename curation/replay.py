"""Bringing a hidden version up to date with the log, before it goes live."""

import time
from collections.abc import Iterator

from django.db.models import Exists, OuterRef

from curation import log, queue
from curation.mapping.queueing import ask_mappings
from curation.models import Change, Judgement, ReviewItem, Status
from curation.refreshing import recount_for, refresh, regroup_terms
from curation.regrouping import statements
from curation.sssom.queueing import ask_imported_pairs
from curation.verdicts import MARKING, Statement
from kg import database, jobs
from kg.graph import store
from kg.models import GraphVersion

DECISIONS_PER_BATCH = 20
CATCH_UP_ROUNDS = 5


def _changed(after: int, until: int) -> Iterator[list[Statement]]:
    changes = Change.objects.filter(cause__gt=after, cause__lte=until)
    ids = sorted(set(changes.values_list("decision", flat=True)))
    for chunk in database.chunks(ids, DECISIONS_PER_BATCH):
        yield statements("d.id IN :ids", ids=chunk)


def bring_up_to_date(reporter: jobs.Reporter, version: GraphVersion) -> None:
    """Unlocked, so that curators go on deciding and little is left to do under the lock."""
    for _ in range(CATCH_UP_ROUNDS):
        if (after := version.position) == log.position():
            return
        reached = catch_up(version.pk, after)
        marking = [s for chunk in _changed(after, reached) for s in chunk if s.verdict in MARKING]
        if marking:
            recount_for(reporter, version.pk, marking)
        version.position = reached
        version.save(update_fields=["position"])


def catch_up(version: int, after: int) -> int:
    """Apply what was judged after a log position, in short transactions; return the new one."""
    reached = log.position()
    for decisions in _changed(after, reached):
        terms = {term for decision in decisions for term in decision.terms}
        with store.graph_lock() as live:
            refresh(version, decisions, _live_ids(live, terms) if live else None)
        database.let_others_write()
    relearn(version, after)
    return reached


def carry_over(live: int | None, version: int) -> None:
    """Keep the questions that are on someone's screen, or that wait for another rater."""
    ask_imported_pairs(version)
    ask_mappings(version)
    old = ReviewItem.objects.filter(version=live or 0)
    waiting = Judgement.objects.filter(decisions__status=Status.WAITING).values("subject")
    new = ReviewItem.objects.filter(version=version)
    lacking = old.filter(subject__in=waiting).exclude(
        Exists(new.filter(subject=OuterRef("subject")))
    )
    for chunk in database.chunks(
        [*lacking, *old.filter(held_until__gt=time.time())], DECISIONS_PER_BATCH
    ):
        with store.graph_lock():
            for item in chunk:
                lease = {"holder": item.holder_id, "held_until": item.held_until}
                if not new.filter(subject=item.subject).update(**lease):
                    # Closed, so that regrouping opens and counts it; and no part of the new sample.
                    item.pk, item.version_id, item.state = None, version, ReviewItem.State.IMPLIED
                    item.band = ReviewItem.Band.ABOVE if item.band == "audit" else item.band
                    item.save()
            regroup_terms(
                version, {term for item in chunk for term in (item.left_id, item.right_id) if term}
            )
        database.let_others_write()


def relearn(version: int, after: int = 0) -> None:
    """Re-rank a version's items by the answers that changed after a log position."""
    judged = Judgement.objects.filter(decisions__changes__cause__gt=after).exclude(pattern="")
    patterns = list(judged.values_list("pattern", flat=True).distinct())
    for chunk in database.chunks(patterns, 100):
        with store.graph_lock():
            for pattern in chunk:
                queue.learn(version, pattern)
        database.let_others_write()


def _live_ids(live: int, terms: set[int]) -> dict[int, int]:
    concepts = {m.concept for m in store.load_members(live, terms=terms).values() if m.concept}
    members = store.load_members(live, concepts=concepts)
    return {term: member.concept for term, member in members.items() if member.concept}
