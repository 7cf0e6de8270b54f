"""Which entry of a vocabulary is this concept? Asked in the queue, or said on a concept's page."""

from typing import Any

from django.utils.translation import gettext, gettext_noop

from curation import answering, queue
from curation.answering import Details
from curation.mapping.entries import MATCHES, heading, stating, vocabulary_of
from curation.models import Judgement, Suggestion
from curation.terminology.editing import Proposal, decide
from curation.terminology.facts import NO_MATCH, anchor_of
from curation.verdicts import Statement, Verdict
from kg.errors import UserError
from kg.graph.members import Member
from kg.models import Term, VocabularyEntry
from termloom.accounts.models import User

QUEUE = queue.MAPPINGS
ANSWERS = MATCHES | {Verdict.UNSURE.value: gettext_noop("unsure")}


def subject_of(term: int, vocabulary: int) -> str:
    return f"{QUEUE}:{term}:{vocabulary}"


def parts_of(subject: str) -> tuple[int, int]:
    """The term and the vocabulary."""
    question, _, vocabulary = subject.rpartition(":")
    [term] = answering.ids_in(question, QUEUE, 1)
    if not answering.ID.fullmatch(vocabulary) or not Term.objects.filter(pk=term).exists():
        raise UserError(gettext("That is not a question of this queue."))
    return term, int(vocabulary)


def encoded(subject: str, answer: str, details: Details) -> str:
    """Raters agree only if they also agree on the entry. Without an id, it is the first offered."""
    if answer not in MATCHES or answer == NO_MATCH:
        return answer
    term, vocabulary = parts_of(subject)
    offered = Suggestion.objects.filter(term=term, vocabulary=vocabulary).first()
    code = details.code or (offered.entries[0][0] if offered else "")
    return f"{answer}:{heading(vocabulary, code).pk}"


def statements_for(version: int, subject: str, answer: str) -> list[Statement]:
    (term, vocabulary), (match, _, pk) = parts_of(subject), answer.partition(":")
    if answer == Verdict.UNSURE:
        return [Statement(answer, term)]
    entries = VocabularyEntry.objects.filter(vocabulary=vocabulary_of(vocabulary))
    entry = entries.filter(pk=pk).first() if answering.ID.fullmatch(pk) else None
    return [stating(term, vocabulary, match, entry)]


answer_mapping = answering.answerer(ANSWERS, encoded, statements_for)


def map_concept(
    user: User,
    concept: int,
    vocabulary: int,
    match: str,
    code: str = "",
    token: str = "",
    **fields: Any,
) -> Judgement:
    def propose(version: int, members: list[Member]) -> Proposal:
        entry = None if match == NO_MATCH else heading(vocabulary, code)
        return [stating(anchor_of(members), vocabulary_of(vocabulary).pk, match, entry)], []

    return decide(user, Judgement.Action.MAP, concept, propose, token, **fields)
