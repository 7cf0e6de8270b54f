"""Does this relation hold? Asked in the queue, or said on a concept's or a relation's page."""

from collections.abc import Collection

from django.utils.translation import gettext, gettext_noop

from curation import answering, queue
from curation.answering import Details
from curation.models import Judgement
from curation.relations import branch, stating_triple
from curation.synonyms.edits import terms_of
from curation.terminology.editing import Proposal, decide
from curation.terminology.facts import anchor_of
from curation.verdicts import Statement, Verdict
from kg.errors import UserError
from kg.graph import lookup, store
from kg.graph.members import Member
from kg.models import RelationType, Term
from kg.relations.editing import relation_named
from kg.relations.scheme import IS_A
from termloom.accounts.models import User

QUEUE = queue.RELATIONS
CORRECT, WRONG, REVERSED, OTHER = "correct", "wrong", "reversed", "other"
ANSWERS = {
    CORRECT: gettext_noop("correct"),
    WRONG: gettext_noop("wrong"),
    REVERSED: gettext_noop("reversed"),
    OTHER: gettext_noop("another relation"),
    Verdict.UNSURE.value: gettext_noop("unsure"),
}


def subject_of(head: int, relation: int, tail: int) -> str:
    return f"{QUEUE}:{head}:{tail}:{relation}"


def _relation(pk: str) -> RelationType:
    known = RelationType.objects.visible()
    if not answering.ID.fullmatch(pk) or (found := known.filter(pk=pk).first()) is None:
        raise UserError(gettext("There is no such relation."))
    return found


def parts_of(subject: str) -> tuple[int, RelationType, int]:
    question, _, relation = subject.rpartition(":")
    head, tail = answering.ids_in(question, QUEUE, 2)
    if Term.objects.filter(pk__in=[head, tail]).count() != 2:
        raise UserError(gettext("That is not a question of this queue."))
    return head, _relation(relation), tail


def encoded(subject: str, answer: str, details: Details) -> str:
    """Raters agree on another relation only if they name the same one, in the same direction."""
    if answer != OTHER:
        return answer
    asked, (meant, is_reversed) = parts_of(subject)[1], relation_named(details.relation)
    if meant == asked:
        return REVERSED if is_reversed else CORRECT
    return f"{OTHER}:{meant.pk}{':r' * is_reversed}"


def statements_for(version: int, subject: str, answer: str) -> list[Statement]:
    head, relation, tail = parts_of(subject)
    denial = stating_triple(head, relation, tail, False)
    match answer.split(":"):
        case [Verdict.UNSURE]:
            return [Statement(Verdict.UNSURE, head, tail)]
        case ["correct"]:
            return [stating_triple(head, relation, tail, True)]
        case ["wrong"]:
            return [denial]
        case ["reversed"] if relation.is_symmetric:
            raise UserError(
                gettext("'{relation}' reads the same both ways.").format(relation=relation)
            )
        case ["reversed"]:
            head, tail = tail, head
        case ["other", pk]:
            relation = _relation(pk)
        case ["other", pk, "r"]:
            head, relation, tail = tail, _relation(pk), head
        case _:
            raise UserError(gettext("That is not one of the answers."))
    members = store.load_members(version, terms=[head, tail])
    _check_types(
        version,
        [members[term].concept if term in members else None for term in (head, tail)],
        relation,
    )
    return [stating_triple(head, relation, tail, True), denial._replace(derived=True)]


def _check_types(version: int, ends: Collection[int | None], relation: RelationType) -> None:
    states = lookup.states_of(version, [concept for concept in ends if concept])
    types: list[list[str]] = [states[concept].types if concept else [] for concept in ends]
    head, tail = types
    if not relation.scheme.allows(head, tail):
        raise UserError(
            gettext(
                "'{relation}' cannot lead from {head} to {tail}. Correct the concepts' types "
                "first, or have an admin widen the relation."
            ).format(relation=relation, head=" or ".join(head), tail=" or ".join(tail))
        )


answer_triple = answering.answerer(ANSWERS, encoded, statements_for)


def relate(
    user: User,
    concept: int,
    wording: str,
    target: int,
    holds: bool = True,
    comment: str = "",
    token: str = "",
) -> Judgement:
    """Add or confirm a triple, or reject one. `wording` is a relation's name or its reverse."""

    def propose(version: int, members: list[Member]) -> Proposal:
        relation, is_reversed = relation_named(wording)
        if target == concept:
            raise UserError(gettext("Choose another concept than this one."))
        head, tail = (target, concept) if is_reversed else (concept, target)
        terms = {concept: anchor_of(members), target: anchor_of(terms_of(version, target))}
        if holds:
            _check_types(version, [head, tail], relation)
        if holds and relation.name == IS_A and tail in branch(version, head):
            raise UserError(
                gettext("That would make a cycle: the broader concept lies under the other.")
            )
        return [stating_triple(terms[head], relation, terms[tail], holds)], []

    return decide(user, Judgement.Action.RELATE, concept, propose, token, comment=comment)
