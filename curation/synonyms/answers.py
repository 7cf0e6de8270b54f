"""A curator's answer about a pair of terms, as decisions in the log."""

from collections.abc import Collection, Mapping

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from curation import answering, log, queue
from curation.answering import Details
from curation.verdicts import Statement, Verdict
from kg import database
from kg.errors import UserError
from kg.graph import store
from kg.graph.members import CANDIDATE, prominence
from kg.models import ConceptState
from termloom.accounts.models import User

QUEUE = queue.PAIRS
ANSWERS = {
    "same": gettext_noop("same"),
    "different": gettext_noop("different"),
    "broader": gettext_noop("left is broader"),
    "narrower": gettext_noop("left is narrower"),
    "unsure": gettext_noop("unsure"),
    "left_not_a_term": gettext_noop("left is not a term"),
    "right_not_a_term": gettext_noop("right is not a term"),
}


def subject_of(a: int, b: int) -> str:
    """One subject for both orders. The term with the lower id is the left one."""
    return f"{QUEUE}:{min(a, b)}:{max(a, b)}"


def terms_of(subject: str) -> tuple[int, int]:
    left, right = answering.ids_in(subject, QUEUE, 2)
    if left > right:
        raise UserError(_("The term with the lower id comes first."))
    return left, right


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
        # The machine's links end at a concept with a status, so each arrival needs a link of ours.
        states = ConceptState.objects.filter(version=version, concept__in=concepts)
        closed = set(states.exclude(status=CANDIDATE).values_list("concept", flat=True))
        for end in (members[left], members[right]) if closed else ():
            arriving = [
                m.term for m in members.values() if m.concept == end.concept and not m.source
            ]
            if end.concept not in closed or left_behind:
                statements += [
                    Statement(Verdict.SAME, end.term, term, derived=True)
                    for term in sorted(set(arriving) - {end.term, *left_behind})
                ]
    return statements


def statements_for(version: int, subject: str, answer: str) -> list[Statement]:
    left, right = terms_of(subject)
    if answer not in ANSWERS:
        raise UserError(_("That is not one of the answers."))
    if answer == Verdict.SAME:
        return merge_statements(version, left, right)
    if answer.endswith(Verdict.NOT_A_TERM):
        return [Statement(Verdict.NOT_A_TERM, left if answer.startswith("left") else right)]
    return [Statement(answer, left, right)]


def answer_pair(user: User, subject: str, answer: str, details: Details | None = None) -> int:
    """Record an answer and return its judgement's id. Repeating it records nothing new."""
    with log.deciding(user) as version:
        return _answer(version, user, subject, answer, details or Details())


def _answer(version: int, user: User, subject: str, answer: str, details: Details) -> int:
    proposed = statements_for(version, subject, answer)
    if len(database.select("SELECT 1 FROM kg_term WHERE id IN :ids", ids=terms_of(subject))) < 2:
        raise UserError(_("That is not a pair of terms."))
    return answering.record_answer(version, user, subject, answer, proposed, details)


def answer_group(user: User, answers: Mapping[str, str], token: str) -> None:
    """Answer several pairs in one transaction; they are undone together too."""
    with log.deciding(user) as version:
        if not log.is_recorded(token):
            for subject, answer in answers.items():
                _answer(version, user, subject, answer, Details(token=token))
