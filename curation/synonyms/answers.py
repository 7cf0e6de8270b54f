"""A curator's answer about a pair of terms, as decisions in the log."""

from collections.abc import Collection, Mapping
from typing import Any

from curation import log, queue
from curation.models import Judgement
from curation.verdicts import Statement, Verdict
from kg.errors import UserError
from kg.graph import store
from kg.graph.members import prominence
from kg.models import Term
from termloom.accounts.models import User

QUEUE = "synonym"
ANSWERS = {
    "same": "same",
    "different": "different",
    "broader": "left is broader",
    "narrower": "left is narrower",
    "unsure": "unsure",
    "left_not_a_term": "left is not a term",
    "right_not_a_term": "right is not a term",
}


def subject_of(a: int, b: int) -> str:
    """One subject for both orders. The term with the lower id is the left one."""
    return f"{QUEUE}:{min(a, b)}:{max(a, b)}"


def terms_of(subject: str) -> tuple[int, int]:
    name, *ids = subject.split(":")
    if name == QUEUE and len(ids) == 2 and all(i.isdecimal() and len(i) < 16 for i in ids):
        left, right = map(int, ids)
        if left != right and subject == subject_of(left, right):
            return left, right
    raise UserError("That is not a pair of terms.")


def merge_statements(
    version: int, left: int, right: int, left_behind: Collection[int] = ()
) -> list[Statement]:
    """'Same' for two terms, and for the vocabulary concepts that they stand for now.

    The machine never joins two ids of one vocabulary, so without the second link a merge made
    through a discovered term would leave them apart.
    """
    statements = [Statement(Verdict.SAME, left, right)]
    concepts = [
        m.concept for m in store.load_members(version, terms=[left, right]).values() if m.concept
    ]
    if len(set(concepts)) == 2:
        members = store.load_members(version, concepts=concepts)
        anchors = []
        for term in (members[left], members[right]):
            coded = [
                m
                for m in members.values()
                if m.concept == term.concept and m.codes and m.term not in left_behind
            ]
            anchors.append(term if term.codes else min(coded, key=prominence, default=term))
        a, b = anchors
        if a.codes and b.codes and (a.term, b.term) != (left, right):
            statements.append(Statement(Verdict.SAME, a.term, b.term, derived=True))
    return statements


def statements_for(version: int, subject: str, answer: str) -> list[Statement]:
    left, right = terms_of(subject)
    if answer not in ANSWERS:
        raise UserError("That is not one of the answers.")
    if answer == Verdict.SAME:
        return merge_statements(version, left, right)
    if answer.endswith(Verdict.NOT_A_TERM):
        return [Statement(Verdict.NOT_A_TERM, left if answer.startswith("left") else right)]
    return [Statement(answer, left, right)]


def answer_pair(
    user: User, subject: str, answer: str, *, comment: str = "", token: str = ""
) -> int:
    """Record an answer and return its judgement's id. Repeating it records nothing new."""
    with log.deciding(user) as version:
        return _answer(version, user, subject, answer, comment, token)


def _answer(version: int, user: User, subject: str, answer: str, comment: str, token: str) -> int:
    proposed = statements_for(version, subject, answer)
    own = [vote for vote in log.votes_on(subject) if vote.author == user.pk]
    for vote in own:
        if vote.answer == answer:
            return vote.judgement
        if vote.answer != Verdict.UNSURE:
            raise UserError(f"You have answered '{ANSWERS[vote.answer]}' here. Undo that first.")
    asked: dict[str, Any] = {}
    for item in queue.find(version, [subject]):
        evidence = {"band": item.band, "cosine": item.cosine, "chance": item.chance}
        asked = {"evidence": evidence | {"version": version}, "pattern": item.pattern}
    if not asked and Term.objects.filter(pk__in=terms_of(subject)).count() < 2:
        raise UserError("That is not a pair of terms.")
    return log.record(
        version,
        user,
        Judgement.Action.ANSWER,
        proposed,
        replaces=[vote.judgement for vote in own],
        subject=subject,
        answer=answer,
        raters=log.raters_for(subject),
        comment=comment,
        token=token,
        **asked,
    ).pk


def answer_group(user: User, answers: Mapping[str, str], token: str) -> None:
    """Answer several pairs in one transaction; they are undone together too."""
    with log.deciding(user) as version:
        if not log.is_recorded(token):
            for subject, answer in answers.items():
                _answer(version, user, subject, answer, "", token)


def latest_answer(user: User) -> int | None:
    """The user's newest judgement in this queue that is not undone."""
    own = Judgement.objects.filter(author=user, action=Judgement.Action.ANSWER, undone_by=None)
    return (
        own.filter(subject__startswith=f"{QUEUE}:")
        .order_by("pk")
        .values_list("pk", flat=True)
        .last()
    )
