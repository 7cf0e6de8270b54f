"""Undoing one person's judgements over a period, and making them again."""

import hashlib
from datetime import datetime
from typing import Any

from django.db.models import Count, Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from curation import log, queue
from curation.models import LIVE, Change, Decision, Judgement, Reversion, Reverted, Status
from curation.regrouping import statements
from kg import database, jobs
from kg.errors import UserError
from kg.models import Job
from termloom.accounts.access import require
from termloom.accounts.models import Role, User

Action = Judgement.Action
JUDGEMENTS_AT_ONCE = 20


def revertible(person: User, since: datetime, until: datetime) -> QuerySet[Judgement]:
    own = Judgement.objects.filter(author=person, created_at__range=(since, until), undone_by=None)
    return own.exclude(action__in=[Action.UNDO, Action.RECOUNT])


def counts_by_action(judgements: QuerySet[Judgement]) -> dict[str, int]:
    counts = judgements.values_list("action").annotate(n=Count("pk")).order_by("-n")
    return {str(Action(action).label): count for action, count in counts}


def reversions() -> QuerySet[Reversion]:
    """Each with its `count`, and how many are `left` to restore."""
    left = Count("reverted", filter=Q(reverted__remade_as=None))
    found = Reversion.objects.annotate(count=Count("reverted"), left=left)
    return found.select_related("admin", "person").order_by("-pk")


def create_reversion(admin: User, person: User, since: datetime, until: datetime) -> Job:
    require(admin, Role.ADMIN)
    if not revertible(person, since, until).exists():
        raise UserError(
            _("{person} has no judgement to revert in that period.").format(person=person.username)
        )
    made = Reversion.objects.create(admin=admin, person=person, since=since, until=until)
    title = f"Revert judgements by {person.username}"
    return jobs.create("repair", title, revert, admin, reversion=made.pk)


def revert(reporter: jobs.Reporter, reversion: int) -> dict[str, Any]:
    """Newest first, so that each undo meets the graph that its judgement left."""
    own = Reversion.objects.get(pk=reversion)
    until = min(own.until, own.created_at)
    ids = list(
        revertible(own.person, own.since, until).order_by("-pk").values_list("pk", flat=True)
    )
    reporter.step(gettext_noop("Undoing"))
    for done, chunk in enumerate(database.chunks(ids, JUDGEMENTS_AT_ONCE)):
        reporter.progress(done * JUDGEMENTS_AT_ONCE, len(ids))
        with log.deciding(own.admin):
            undone = [each for pk in chunk for each in log.undo(own.admin, pk)]
            Reverted.objects.bulk_create(Reverted(reversion=own, judgement=j) for j in undone)
        database.let_others_write()
    return {"reverted": own.reverted.count()}


def create_restoring(admin: User, reversion: Reversion) -> Job:
    require(admin, Role.ADMIN)
    if not reversion.reverted.filter(remade_as=None).exists():
        raise UserError(_("Nothing of that reversion is left to restore."))
    title = f"Restore judgements by {reversion.person.username}"
    return jobs.create("repair", title, restore, admin, reversion=reversion.pk)


def restore(reporter: jobs.Reporter, reversion: int) -> dict[str, Any]:
    """Each is made again in its author's name. One that now contradicts others is disputed."""
    admin, rows = reporter.job.author, Reverted.objects.filter(reversion=reversion, remade_as=None)
    assert admin
    ids, restored = list(rows.order_by("judgement").values_list("pk", flat=True)), 0
    reporter.step(gettext_noop("Restoring"))
    for chunk in database.chunks(ids, JUDGEMENTS_AT_ONCE):
        reporter.progress(restored, len(ids))
        with log.deciding(admin) as version:
            for row in rows.filter(pk__in=chunk).select_related("judgement").order_by("judgement"):
                row.remade_as = _remake(version, row.judgement)
                row.save()
                restored += 1
        database.let_others_write()
    return {"restored": restored}


def _successor(decision: Decision) -> int:
    """The decision itself, or its copy if its judgement has been remade."""
    row = Reverted.objects.filter(judgement=decision.judgement_id).exclude(remade_as=None).first()
    copies = Decision.objects.filter(judgement=row.remade_as_id) if row else Decision.objects.none()
    alike = copies.filter(verdict=decision.verdict, left=decision.left_id, right=decision.right_id)
    return _successor(copy) if (copy := alike.first()) else decision.pk


def _remake(version: int, old: Judgement) -> Judgement:
    kept = ("subject", "answer", "raters", "evidence", "pattern", "comment")
    token = hashlib.sha1(f"remade {old.token}".encode()).hexdigest()
    has_answered = old.subject and any(v.author == old.author_id for v in log.votes_on(old.subject))
    replaced = Decision.objects.filter(changes__cause=old, changes__after=Status.OVERRULED)
    replacing = statements(
        "d.id IN :ids AND d.status IN :live",
        ids=list(map(_successor, replaced)),
        live=[status.value for status in LIVE],
    )
    # What somebody else had overruled stays so, and an answer given since outranks the old one.
    undone = Change.objects.filter(cause=old.undone_by, decision__judgement=old, before__in=LIVE)
    is_outranked = has_answered and not replacing
    ids = [] if is_outranked else list(undone.values_list("decision", flat=True))
    fields = {name: getattr(old, name) for name in kept} if ids else {}
    entry = log.Entry(version, old.author, old.action, token=token, **fields)
    if ids:
        entry.state(statements("d.id IN :ids", ids=ids))
        entry.mark(replacing, Status.OVERRULED)
        if old.action == Action.ANSWER:
            entry.settle(old.subject)
            queue.learn(version, old.pattern)
        else:
            entry.enact(
                entry.unsettled(), may_overrule="any" if old.action == Action.RULING else "own"
            )
    return entry.finish()
