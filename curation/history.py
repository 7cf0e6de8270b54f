"""The log as people read it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import OuterRef, Prefetch, Q, QuerySet, Subquery
from django.db.models.lookups import IsNull
from django.utils.translation import gettext, pgettext_lazy

from curation.models import Change, Decision, Judgement, Status
from curation.verdicts import Verdict
from kg import database
from termloom.accounts.models import User
from termloom.languages import relation_name, word

SHOWN_DECISIONS = 3
PHRASES = {
    Verdict.SAME: pgettext_lazy("history", "is the same as"),
    Verdict.DIFFERENT: pgettext_lazy("history", "differs from"),
    Verdict.BROADER: pgettext_lazy("history", "is broader than"),
    Verdict.NARROWER: pgettext_lazy("history", "is narrower than"),
    Verdict.UNSURE: pgettext_lazy("history", "unsure about"),
    Verdict.NOT_A_TERM: pgettext_lazy("history", "is not a term"),
    Verdict.PREFERRED: pgettext_lazy("history", "is the preferred term"),
    Verdict.TYPES: pgettext_lazy("history", "has the types"),
    Verdict.IS_TERM: pgettext_lazy("history", "is a term of the type"),
    Verdict.BOUNDARY: pgettext_lazy("history", "against"),
    Verdict.STATUS: pgettext_lazy("history", "is"),
    Verdict.DEFINITION: pgettext_lazy("history", "is defined as"),
    Verdict.NOTE: pgettext_lazy("history", "has the note"),
    Verdict.MAPPING: pgettext_lazy("history", "maps to"),
    Verdict.RELATED: "{relation}",
    Verdict.MISTRANSLATED: pgettext_lazy("history", "is not translated as"),
    Verdict.UNRELATED: pgettext_lazy("history", "not “{relation}”"),
}


@dataclass
class Line:
    judgement: Judgement
    decisions: list[tuple[Decision, str, str]]  # each with its phrase and its detail
    more: int
    status: Status | None
    can_undo: bool


def _has_rows(rows: QuerySet[Any]) -> IsNull:
    """For an EXISTS beside an OR, PostgreSQL reads the whole log, even to show six lines."""
    return IsNull(Subquery(rows.values("pk")[:1]), False)


def visible_to(user: User) -> QuerySet[Judgement]:
    """Raters judge blind: an answer that has never had all its raters is its author's secret."""
    revealed = Change.objects.filter(
        decision__judgement=OuterRef("pk"), after__in=[Status.STANDING, Status.DISPUTED]
    )
    waiting = Decision.objects.filter(judgement=OuterRef("pk"), status=Status.WAITING)
    public = Q(subject="") | Q(_has_rows(revealed), ~Q(_has_rows(waiting)))
    return Judgement.objects.filter(Q(author=user) | public).exclude(
        action__in=[Judgement.Action.UNDO, Judgement.Action.RECOUNT]
    )


def about(user: User, terms: Collection[int]) -> QuerySet[Judgement]:
    named = Decision.objects.filter(Q(left__in=terms) | Q(right__in=terms)).values("judgement")
    return visible_to(user).filter(pk__in=named)


def lines(judgements: QuerySet[Judgement], user: User, limit: int) -> list[Line]:
    """The newest judgements first."""
    stated = Decision.objects.filter(derived=False).select_related("left", "right").order_by("pk")
    rows = judgements.select_related("author", "undone_by").prefetch_related(
        Prefetch("decisions", stated)
    )
    return [_line(judgement, user) for judgement in rows.order_by("-pk")[:limit]]


def detail_of(decision: Decision) -> str:
    value = decision.value or []
    if not isinstance(value, dict):
        return "; ".join(value[-1:] if decision.verdict == Verdict.IS_TERM else value)
    if "relation" in value:
        return relation_name(value["relation"])
    if decision.verdict == Verdict.STATUS:
        return word(value["status"])
    if decision.verdict == Verdict.MAPPING:
        entry = f"{value['label']} ({value['code']}, {word(value['match'])})"
        return entry if value["code"] else gettext("nothing")
    if "text" in value:
        return f"“{value['text']}”" if value["text"] else gettext("nothing")
    marks = (f"“{value['passage'][start:end]}”" for start, end, *_ in value["marks"])
    marked = gettext(" and ").join(marks) or gettext("no term")
    if value["place"]:
        return gettext("is marked as {terms} in one place").format(terms=marked)
    return gettext("is marked as {terms} everywhere").format(terms=marked)


def _worded(decision: Decision) -> tuple[str, str]:
    phrase, detail = str(PHRASES[Verdict(decision.verdict)]), detail_of(decision)
    return (phrase.format(relation=detail), "") if "{relation}" in phrase else (phrase, detail)


def _line(judgement: Judgement, user: User) -> Line:
    decisions = list(judgement.decisions.all())
    undone = hasattr(judgement, "undone_by")
    statuses = {decision.status for decision in decisions} | ({Status.UNDONE} if undone else set())
    return Line(
        judgement,
        [(d, *_worded(d)) for d in decisions[:SHOWN_DECISIONS]],
        more=max(len(decisions) - SHOWN_DECISIONS, 0),
        status=next((status for status in Status if status in statuses), None),
        can_undo=not undone and user.is_curator and (user.is_admin or judgement.author == user),
    )


class Brief(NamedTuple):
    left: str
    right: str
    answer: str
    status: Status
    is_local: bool
    subject: str


def brief(judgement: int) -> Brief:
    """The terms of an answer's first decision, the answer, and where it stands."""
    [(left, right, answer, status, subject)] = database.select(
        """SELECT a.text, COALESCE(b.text, ''), j.answer, d.status, j.subject
        FROM curation_judgement j
        JOIN curation_decision d ON d.judgement_id = j.id AND NOT d.derived
        JOIN kg_term a ON a.id = d.left_id LEFT JOIN kg_term b ON b.id = d.right_id
        WHERE j.id = :judgement""",
        judgement=judgement,
    )
    return Brief(left, right, answer, Status(status), "@" in subject, subject)
