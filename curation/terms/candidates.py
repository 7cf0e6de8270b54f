"""Is this a term, and of which type? Also restoring a term that cleaning dropped."""

import json

from django.utils.translation import gettext, gettext_noop

from curation import answering, log
from curation.models import Judgement
from curation.verdicts import Statement, Verdict
from kg import database
from kg.errors import UserError
from kg.graph import store
from kg.models import Dropped, SemanticType, Term
from termloom.accounts.models import User

QUEUE = "term"
YES = "yes"
ANSWERS = {
    YES: gettext_noop("a term"),
    Verdict.NOT_A_TERM.value: gettext_noop("not a term"),
    Verdict.UNSURE.value: gettext_noop("unsure"),
}


def subject_of(term: int) -> str:
    return f"{QUEUE}:{term}"


def term_of(subject: str) -> Term:
    [pk] = answering.ids_in(subject, QUEUE, 1)
    if (term := Term.objects.filter(pk=pk, sense="").first()) is None:
        raise UserError(gettext("That is not a question of this queue."))
    return term


def type_named(name: str) -> SemanticType:
    found = SemanticType.objects.filter(name=name.replace("\x00", "")).select_related("broader")
    if (type_ := found.first()) is None:
        raise UserError(gettext("Choose one of the listed types."))
    return type_


def _accepting(version: int, term: int, type_: SemanticType) -> list[Statement]:
    accepted, [broad, *_] = Statement(Verdict.IS_TERM, term, value=type_.path), type_.path
    for member in store.load_members(version, terms=[term]).values():
        rows = database.select(
            "SELECT types FROM kg_conceptstate WHERE version_id = :version AND concept_id = :pk",
            version=version,
            pk=member.concept,
        )
        family = store.load_members(version, concepts=[member.concept or 0]).values()
        # Agreeing with one of a vocabulary's types must not take its other types away.
        if any(m.listed_types for m in family) and broad in json.loads(rows[0][0]):
            return [accepted]
    return [accepted, Statement(Verdict.TYPES, term, value=[broad], derived=True)]


def encoded(answer: str, type_name: str) -> str:
    """Raters agree only if they also agree on the type."""
    return f"{YES}:{type_named(type_name).pk}" if answer == YES else answer


def statements_for(version: int, subject: str, answer: str) -> list[Statement]:
    term, (verdict, _, type_id) = term_of(subject), answer.partition(":")
    if verdict == YES and answering.ID.fullmatch(type_id):
        for type_ in SemanticType.objects.filter(pk=type_id):
            return _accepting(version, term.pk, type_)
    if answer == YES or answer not in ANSWERS:
        raise UserError(gettext("That is not one of the answers."))
    return [Statement(answer, term.pk)]


def answer_term(user: User, subject: str, answer: str, details: answering.Details) -> int:
    with log.deciding(user) as version:
        answer = encoded(answer, details.type_name)
        proposed = statements_for(version, subject, answer)
        return answering.record_answer(version, user, subject, answer, proposed, details)


def restore(user: User, term: int, type_name: str = "", token: str = "") -> Judgement:
    """Make a dropped string a term, wherever it is written. It keeps its predicted type."""
    with log.deciding(user) as version:
        if repeated := Judgement.objects.filter(token=token, author=user).first():
            return repeated
        dropped = Dropped.objects.filter(tagging__graphversion=version, term=term).first()
        if dropped is None:
            raise UserError(gettext("The live run did not drop that term. Reload the page."))
        proposed = _accepting(version, term, type_named(type_name or dropped.type))
        return log.record(version, user, Judgement.Action.RESTORE, proposed, token=token)
