"""Answering a queue's question, whichever queue it is from."""

import re
from collections.abc import Callable, Container, Sequence
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from curation import log, queue
from curation.models import Judgement
from curation.verdicts import Statement, Verdict
from kg.errors import UserError
from termloom.accounts.models import User

ID = re.compile("[1-9][0-9]{0,14}")


class Details(NamedTuple):
    """What may come with an answer. `document` and `start` name a place of a long candidate."""

    type_name: str = ""
    document: int = 0
    start: int = 0
    only_here: bool = False
    moved_start: int = 0
    moved_end: int = 0
    code: str = ""  # of the entry that a concept maps to
    comment: str = ""
    token: str = ""
    reviewer: str = ""  # who gave the answer, if not the person who records it
    relation: str = ""  # the one that holds instead, or its reverse
    correction: str = ""  # of a translation


def ids_in(subject: str, name: str, count: int) -> list[int]:
    """The terms of a subject such as 'synonym:12:34'."""
    prefix, *ids = subject.split(":")
    if prefix != name or not len(set(ids)) == len(ids) == count or not all(map(ID.fullmatch, ids)):
        raise UserError(_("That is not a question of this queue."))
    return list(map(int, ids))


def record_answer(
    version: int,
    user: User,
    subject: str,
    answer: str,
    proposed: Sequence[Statement],
    details: Details,
    raters: int = 0,
) -> int:
    """Inside `log.deciding`. Returns the judgement's id; repeating it records nothing new."""
    own = [vote for vote in log.votes_on(subject) if vote.author == user.pk]
    for vote in own:
        if vote.answer == answer:
            return vote.judgement
        if vote.answer != Verdict.UNSURE:
            raise UserError(_("You have answered otherwise here. Undo that first."))
    fields: dict[str, Any] = {"comment": details.comment, "token": details.token}
    for item in queue.find(version, [subject]):
        evidence = {"band": item.band, "cosine": item.cosine, "chance": item.chance}
        fields |= {"evidence": evidence | {"version": version}, "pattern": item.pattern}
    if details.reviewer:
        fields["evidence"] = fields.get("evidence", {}) | {"reviewer": details.reviewer}
    return log.record(
        version,
        user,
        Judgement.Action.ANSWER,
        proposed,
        replaces=[vote.judgement for vote in own],
        subject=subject,
        answer=answer,
        raters=raters or log.raters_for(subject),
        **fields,
    ).pk


def answerer(
    answers: Container[str],
    encoded: Callable[[str, str, Details], str],
    statements_for: Callable[[int, str, str], list[Statement]],
) -> Callable[[User, str, str, Details], int]:
    """The function that answers a queue's questions, where that needs nothing of its own."""

    def answer_question(user: User, subject: str, answer: str, details: Details) -> int:
        with log.deciding(user) as version:
            if answer not in answers:
                raise UserError(_("That is not one of the answers."))
            answer = encoded(subject, answer, details)
            proposed = statements_for(version, subject, answer)
            return record_answer(version, user, subject, answer, proposed, details)

    return answer_question


def latest_answer(user: User, name: str) -> int | None:
    """The user's newest judgement that is not undone, in a queue or, without a name, in any."""
    own = Judgement.objects.filter(author=user, action=Judgement.Action.ANSWER, undone_by=None)
    in_queue = own.filter(subject__startswith=name and f"{name}:").order_by("pk")
    return in_queue.values_list("pk", flat=True).last()
