"""Bringing a hidden version up to date with the log, before it goes live."""

from curation import log, queue
from curation.models import Change, Judgement
from kg import database
from kg.graph import store

DECISIONS_PER_BATCH = 20


def catch_up(version: int, after: int) -> int:
    """Apply what was judged after a log position, in short transactions; return the new one."""
    reached = log.position()
    changed = Change.objects.filter(cause__gt=after, cause__lte=reached)
    pairs = list(changed.values_list("decision__left", "decision__right").distinct())
    for chunk in database.chunks(pairs, DECISIONS_PER_BATCH):
        terms = {term for pair in chunk for term in pair if term}
        with store.graph_lock() as live:
            log.refresh(version, terms, _live_ids(live, terms) if live else None)
        database.let_others_write()
    relearn(version, after)
    return reached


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
