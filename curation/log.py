"""Recording, settling, overruling and undoing judgements. Every change to the log is here."""

import secrets
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext

from curation import grouping, queue
from curation.models import LIVE, Change, Decision, Judgement, Queue, Status
from curation.refreshing import refresh
from curation.regrouping import load_component, statements
from curation.verdicts import Statement, Verdict
from kg import database
from kg.errors import UserError
from kg.graph import store
from termloom.accounts.access import require
from termloom.accounts.models import Role, User

MAX_COMMENT_LENGTH = 2000
MAX_RATERS = 5
MAX_TOKEN_LENGTH = 40


class Vote(NamedTuple):
    judgement: int
    author: int
    action: str
    answer: str
    raters: int
    status: str


def new_token() -> str:
    return secrets.token_urlsafe(12)


def position() -> int:
    return database.select("SELECT COALESCE(MAX(id), 0) FROM curation_judgement")[0][0]


def raters_for(subject: str) -> int:
    name = subject.partition(":")[0]
    return database.select("SELECT raters FROM curation_queue WHERE name = :name", name=name)[0][0]


def votes_on(subject: str) -> list[Vote]:
    """Answers and rulings on a subject that are neither undone nor overruled, oldest first."""
    rows = database.select(
        """SELECT j.id, j.author_id, j.action, j.answer, j.raters, d.status
        FROM curation_judgement j JOIN curation_decision d ON d.judgement_id = j.id
        WHERE j.subject = :subject AND NOT d.derived AND d.status IN :live ORDER BY j.id""",
        subject=subject,
        live=[status.value for status in LIVE],
    )
    return [Vote(*row) for row in rows]


def is_recorded(token: str) -> bool:
    return bool(
        database.select("SELECT 1 FROM curation_judgement WHERE token = :t LIMIT 1", t=token)
    )


@contextmanager
def deciding(user: User) -> Iterator[int]:
    """The transaction in which a curator judges. Yields the live version."""
    require(user, Role.CURATOR)
    with store.graph_lock() as version:
        if version is None:
            raise UserError(gettext("There is no graph yet. An admin has to start a run first."))
        yield version


class Entry:
    """A judgement being written inside `deciding`. `finish` brings the graph up to date."""

    def __init__(self, version: int, author: User, action: str, **fields: Any) -> None:
        comment = fields.get("comment", "")
        if len(comment) > MAX_COMMENT_LENGTH or "\x00" in comment:
            raise UserError(
                gettext("A comment is plain text of at most {most} characters.").format(
                    most=MAX_COMMENT_LENGTH
                )
            )
        fields["token"] = fields.get("token") or new_token()
        if len(fields["token"]) > MAX_TOKEN_LENGTH:
            raise UserError(gettext("The form is damaged. Reload the page."))
        self.version = version
        self.judgement = Judgement.objects.create(author=author, action=action, **fields)
        self.changed: list[Statement] = []

    def state(self, proposed: Sequence[Statement]) -> None:
        """Record this judgement's own decisions, which then wait for `enact` or `settle`."""
        pk = self.judgement.pk
        database.insert(
            Decision,
            "judgement_id verdict left_id right_id value derived status",
            [(pk, str(s.verdict), s.left, s.right, s.value, s.derived, "") for s in proposed],
        )

    def unsettled(self) -> list[Statement]:
        return decisions_of([self.judgement.pk], [""])

    def mark(self, decisions: Collection[Statement], status: str) -> None:
        ids = [decision.id for decision in decisions]
        parameters = {"cause": self.judgement.pk, "status": str(status), "ids": ids}
        if ids and database.execute(
            """INSERT INTO curation_change (cause_id, decision_id, "before", "after")
            SELECT :cause, id, status, :status FROM curation_decision
            WHERE id IN :ids AND status <> :status""",
            **parameters,
        ):
            database.execute(
                "UPDATE curation_decision SET status = :status WHERE id IN :ids", **parameters
            )
            self.changed += decisions

    def enact(self, decisions: Sequence[Statement], *, may_overrule: str = "") -> None:
        """Put decisions into effect, or into dispute if standing ones contradict them.

        `may_overrule` is "any" for an adjudicator, and "own" for a change of mind.
        """
        obstacles = contradictions(self.version, decisions)
        if obstacles and may_overrule != "any":
            others = Decision.objects.filter(pk__in=[s.id for s in obstacles]).exclude(
                judgement__author=self.judgement.author
            )
            if may_overrule != "own" or others.exists():
                self.mark(decisions, Status.DISPUTED)
                return
        self.overrule(obstacles)
        self.mark(decisions, Status.STANDING)

    def overrule(self, decisions: Sequence[Statement]) -> None:
        if decisions:
            # What was derived from a decision goes with it, and a boundary goes with its term.
            derived = statements(
                """d.status = 'standing' AND (d.derived AND d.judgement_id IN (
                    SELECT judgement_id FROM curation_decision
                    WHERE id IN :ids AND NOT derived AND verdict IN ('same', 'is_term'))
                OR d.verdict = 'boundary' AND d.judgement_id IN (
                    SELECT judgement_id FROM curation_decision
                    WHERE id IN :ids AND verdict = 'is_term'))""",
                ids=[decision.id for decision in decisions],
            )
            self.mark([*decisions, *derived], Status.OVERRULED)

    def settle(self, subject: str) -> None:
        """Give every vote on a subject the status that the votes together call for."""
        votes = votes_on(subject) + self._own_vote(subject)
        if not votes:
            return
        rulings = [vote for vote in votes if vote.action == Judgement.Action.RULING]
        required = 1 if rulings else min(votes[0].raters, raters_for(subject))
        definite = [vote for vote in votes if vote.answer != Verdict.UNSURE]
        panel = rulings[-1:] or (definite[:1] if required == 1 else votes[:required])
        answers = {vote.answer for vote in panel} or {Verdict.UNSURE.value}
        for vote in votes:
            decisions = decisions_of([vote.judgement], {"", *LIVE})
            if len(votes) < required:
                self.mark(decisions, Status.WAITING)
            elif len(answers) > 1 or vote.answer not in {*answers, Verdict.UNSURE}:
                self.mark(decisions, Status.DISPUTED)
            elif vote.status != Status.STANDING:
                self.enact(decisions)

    def _own_vote(self, subject: str) -> list[Vote]:
        own = self.judgement
        if (own.action, own.subject) != (Judgement.Action.ANSWER, subject):
            return []
        return [Vote(own.pk, own.author_id, own.action, own.answer, own.raters, "")]

    def finish(self) -> Judgement:
        refresh(self.version, self.changed)
        return self.judgement


def decisions_of(judgements: Collection[int], statuses: Collection[str]) -> list[Statement]:
    if not judgements:
        return []
    return statements(
        "d.judgement_id IN :ids AND d.status IN :statuses",
        ids=list(judgements),
        statuses=[str(status) for status in statuses],
    )


def contradictions(version: int, proposed: Sequence[Statement]) -> list[Statement]:
    component = load_component(version, {term for s in proposed for term in s.terms})
    return grouping.contradicted(component.members, component.standing, proposed)


def record(
    version: int,
    author: User,
    action: str,
    proposed: Sequence[Statement],
    replaces: Collection[int] = (),
    **fields: Any,
) -> Judgement:
    """Record an answer, which its queue's raters settle, or an edit, which holds at once."""
    entry = Entry(version, author, action, **fields)
    entry.state(proposed)
    if subject := entry.judgement.subject:
        entry.mark(decisions_of(replaces, LIVE), Status.OVERRULED)
        entry.settle(subject)
        queue.release(version, subject)
        queue.learn(version, entry.judgement.pattern)
    else:
        entry.enact(entry.unsettled(), may_overrule="own")
    return entry.finish()


def undo(user: User, judgement_id: int) -> list[Judgement]:
    """Undo a judgement and any that were sent with it; return them. Twice is the same as once."""
    judgement = Judgement.objects.get(pk=judgement_id)
    if judgement.author_id != user.pk and not user.is_admin:
        raise PermissionDenied(gettext("Only its author or an admin can undo a judgement."))
    if judgement.action in (Judgement.Action.UNDO, Judgement.Action.RECOUNT):
        raise UserError(gettext("That cannot be undone. Make the judgement again instead."))
    with deciding(user) as version:
        sent_together = Judgement.objects.filter(token=judgement.token, author=judgement.author_id)
        targets = list(sent_together.filter(undone_by=None).order_by("-pk"))
        for target in targets:
            entry = Entry(version, user, Judgement.Action.UNDO, undoes=target)
            entry.mark(decisions_of([target.pk], [*LIVE, Status.OVERRULED]), Status.UNDONE)
            _reinstate(entry, target)
            if target.subject:
                entry.settle(target.subject)
                queue.learn(version, target.pattern)
            entry.finish()
    return targets


def _reinstate(entry: Entry, target: Judgement) -> None:
    overruled = Change.objects.filter(
        cause=target, after=Status.OVERRULED, decision__status=Status.OVERRULED
    )
    earlier: dict[tuple[int, str], list[int]] = {}
    for judgement, before, decision in overruled.values_list(
        "decision__judgement", "before", "decision"
    ):
        earlier.setdefault((judgement, before), []).append(decision)
    for (_, before), ids in sorted(earlier.items()):
        decisions = statements("d.id IN :ids", ids=ids)
        if before == Status.STANDING:
            entry.enact(decisions)
        else:
            entry.mark(decisions, before)


def set_raters(admin: User, name: str, raters: int) -> None:
    """Answers that were waiting for more raters than are now needed take effect."""
    require(admin, Role.ADMIN)
    if not 1 <= raters <= MAX_RATERS:
        raise UserError(gettext("Choose 1 to {most} raters.").format(most=MAX_RATERS))
    with store.graph_lock():
        Queue.objects.filter(name=name).update(raters=raters)
    waiting = Judgement.objects.filter(
        subject__startswith=f"{name}:", raters__gt=raters, decisions__status=Status.WAITING
    )
    for subjects in database.chunks(sorted(set(waiting.values_list("subject", flat=True))), 20):
        with deciding(admin) as version:
            entry = Entry(version, admin, Judgement.Action.RECOUNT)
            for subject in subjects:
                entry.settle(subject)
            entry.finish()
