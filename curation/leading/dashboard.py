"""How far the terminology has come, and how much work is left."""

import math
from collections import defaultdict
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from django.db.models import Count, Min, Sum
from django.utils import timezone

from curation.models import Judgement
from curation.scope import Scope
from curation.synonyms.quality import Precision, audited_precision
from kg.graph.members import APPROVED, CANDIDATE, STATUSES

PERIOD = timedelta(days=30)
# A longer gap between two decisions is a break.
LONGEST_PAUSE = timedelta(minutes=5)
FEWEST_GAPS = 5


class Pace(NamedTuple):
    curator: str
    decisions: int
    hours: float
    per_hour: float | None


class Dashboard(NamedTuple):
    concepts: dict[str, int]  # by status
    mentions: int
    coverage: float | None  # the share of the mentions that are of approved concepts
    target: float
    approvals_needed: int | None  # None if approving every candidate would not reach the target
    hours_needed: float | None
    precision: Precision | None
    team: Pace
    paces: list[Pace]


def _pace(curator: str, decisions: int, gaps: list[timedelta]) -> Pace:
    hours = sum(gaps, timedelta()) / timedelta(hours=1)
    is_known = len(gaps) >= FEWEST_GAPS and hours > 0
    return Pace(curator, decisions, hours, len(gaps) / hours if is_known else None)


def _paces() -> tuple[Pace, list[Pace]]:
    """What was sent at once is one decision. Files that a job applied took nobody's time."""
    recent = Judgement.objects.filter(
        created_at__gte=timezone.now() - PERIOD, undoes=None, remakes=None, mapping=None
    ).exclude(action=Judgement.Action.RECOUNT)
    by_hand = recent.exclude(evidence__has_key="reviewer").exclude(token__regex=r"#[1-9]")
    times: dict[str, list[datetime]] = defaultdict(list)
    for name, _, at in by_hand.values_list("author__username", "token").annotate(Min("created_at")):
        times[name].append(at)
    gaps = {
        name: [b - a for a, b in pairwise(sorted(own)) if b - a <= LONGEST_PAUSE]
        for name, own in times.items()
    }
    everyone = [gap for own in gaps.values() for gap in own]
    team = _pace("", sum(map(len, times.values())), everyone)
    return team, [_pace(name, len(times[name]), gaps[name]) for name in sorted(times)]


def _approvals_for(version: int, scope: Scope, lacking: int) -> int | None:
    """How many of the most mentioned candidates have that many mentions together."""
    candidates = scope.states(version).filter(status=CANDIDATE, mention_count__gt=0)
    needed = 0
    sizes = candidates.values_list("mention_count").annotate(Count("pk")).order_by("-mention_count")
    for each, concepts in sizes:
        taken = min(concepts, max(math.ceil(lacking / each), 0))
        needed, lacking = needed + taken, lacking - taken * each
    return needed if lacking <= 0 else None


def by_status(version: int, scope: Scope) -> tuple[dict[str, int], dict[str, int]]:
    """The numbers of concepts, and of their mentions."""
    concepts, mentions = dict.fromkeys(STATUSES, 0), dict.fromkeys(STATUSES, 0)
    rows = scope.states(version).values_list("status").annotate(Count("pk"), Sum("mention_count"))
    for status, count, mentioned in rows:
        concepts[status], mentions[status] = count, int(mentioned)
    return concepts, mentions


def dashboard(version: int, scope: Scope, target: float) -> Dashboard:
    concepts, mentions = by_status(version, scope)
    total, covered = sum(mentions.values()), mentions[APPROVED]
    needed = _approvals_for(version, scope, math.ceil(round(target * total, 6)) - covered)
    team, paces = _paces()
    return Dashboard(
        concepts,
        total,
        covered / total if total else None,
        target,
        needed,
        needed / team.per_hour if needed and team.per_hour else None,
        audited_precision(version),
        team,
        paces,
    )
