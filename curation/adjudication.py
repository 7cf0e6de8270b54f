"""Disputes: raters who disagree, and judgements that contradict standing ones."""

from collections.abc import Callable
from dataclasses import dataclass

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from curation import grouping, log, queue
from curation.models import LIVE, Decision, Judgement, Status
from curation.refreshing import refresh
from curation.regrouping import load_component
from curation.verdicts import SEPARATING, Statement
from kg.errors import UserError
from termloom.accounts.models import User

APPLY, DISMISS = "apply", "dismiss"


@dataclass
class Dispute:
    judgement: Judgement
    sides: list[int]  # judgements on the same question
    obstacles: list[int]  # judgements whose standing decisions it contradicts

    def may_be_ruled_by(self, user: User) -> bool:
        """An admin, or a curator who took no part in it."""
        involved = Judgement.objects.filter(pk__in=self.sides + self.obstacles, author=user)
        return user.is_admin or (user.is_curator and not involved.exists())


def disputed() -> QuerySet[Judgement]:
    ids = Decision.objects.filter(status=Status.DISPUTED).values("judgement")
    return Judgement.objects.filter(pk__in=ids).order_by("pk")


def one_for_each_dispute() -> list[int]:
    first: dict[str | int, int] = {}
    for pk, subject in disputed().values_list("pk", "subject"):
        first.setdefault(subject or pk, pk)
    return list(first.values())


def describe(version: int, judgement: Judgement) -> Dispute:
    """Call it under the graph lock."""
    votes = log.votes_on(judgement.subject) if judgement.subject else []
    sides = [vote.judgement for vote in votes] or [judgement.pk]
    blocking: list[Statement] = []
    for side in sides:
        proposed = log.decisions_of([side], [Status.DISPUTED])
        component = load_component(version, {term for s in proposed for term in s.terms})
        blocking += grouping.contradicted(component.members, component.standing, proposed)
        for s in proposed:
            if s.verdict in SEPARATING:
                blocking += grouping.same_path(component.standing, *s.terms)
    found = Decision.objects.filter(pk__in=[s.id for s in blocking]).values_list(
        "judgement", flat=True
    )
    return Dispute(judgement, sides, sorted(set(found) - set(sides)))


def rule(
    user: User,
    judgement: Judgement,
    answer: str,
    statements_for: Callable[[int, str, str], list[Statement]],
    comment: str = "",
) -> Judgement:
    """Settle a dispute. What contradicts the ruling is overruled.

    For a queue's question, `answer` is one of its answers, which `statements_for` turns into
    decisions. For an edit it is APPLY or DISMISS.
    """
    with log.deciding(user) as version:
        if not disputed().filter(pk=judgement.pk).exists():
            raise UserError(_("That dispute has been settled already."))
        dispute = describe(version, judgement)
        if not dispute.may_be_ruled_by(user):
            raise PermissionDenied(
                _("An admin, or a curator who took no part, has to rule on this.")
            )
        subject = judgement.subject
        replaced = log.decisions_of(dispute.sides, LIVE if subject else [Status.DISPUTED])
        if not subject and answer not in (APPLY, DISMISS):
            raise UserError(_("That is not one of the answers."))
        entry = log.Entry(
            version,
            user,
            Judgement.Action.RULING,
            subject=subject,
            answer=answer,
            comment=comment,
            evidence=judgement.evidence,
            pattern=judgement.pattern,
        )
        entry.mark(replaced, Status.OVERRULED)
        refresh(version, entry.changed)  # A merge is worked out from the concepts as they now are.
        if subject:
            entry.state(statements_for(version, subject, answer))
        elif answer == APPLY:
            entry.state(replaced)
        entry.enact(entry.unsettled(), may_overrule="any")
        queue.learn(version, judgement.pattern)
        return entry.finish()
