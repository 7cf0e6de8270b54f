"""Is this a translation of that term? If not, what is?"""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from curation import answering, queue
from curation.answering import Details
from curation.synonyms.answers import merge_statements
from curation.synonyms.edits import checked_term
from curation.verdicts import Statement, Verdict
from kg.errors import UserError
from kg.graph import ledger, store
from kg.models import Membership, Term
from kg.text.keys import language_of

QUEUE = queue.TRANSLATIONS
ACCEPT, CORRECT, REJECT = "accept", "correct", "reject"
ANSWERS = {
    ACCEPT: gettext_noop("accept"),
    CORRECT: gettext_noop("correct it"),
    REJECT: gettext_noop("reject"),
    Verdict.UNSURE.value: gettext_noop("unsure"),
}


def subject_of(source: int, translation: int) -> str:
    return f"{QUEUE}:{source}:{translation}"


def terms_of(subject: str) -> tuple[Term, Term]:
    source, translation = answering.ids_in(subject, QUEUE, 2)
    found = Term.objects.in_bulk([source, translation])
    if len(found) < 2 or found[source].language == found[translation].language:
        raise UserError(_("That is not a question of this queue."))
    return found[source], found[translation]


def encoded(subject: str, answer: str, details: Details) -> str:
    """Raters agree on a correction only if they write the same one."""
    if answer != CORRECT:
        return answer
    source, offered = terms_of(subject)
    if not details.correction.strip():
        raise UserError(_("Write the right translation."))
    text = checked_term(details.correction)
    if offered.language == "zh" and language_of(text) != "zh":
        raise UserError(_("The translation has to be in Chinese."))
    [term] = store.ensure_terms([(text, "")], offered.language)
    if term == source.pk:
        raise UserError(_("That is the term itself."))
    return ACCEPT if term == offered.pk else f"{CORRECT}:{term}"


def other_concept(version: int, source: Term, translation: int) -> int | None:
    """The concept that has the translation already, if it has names like the source too."""
    members = store.load_members(version, terms=[source.pk, translation])
    own, other = (members[t].concept if t in members else None for t in (source.pk, translation))
    named = Membership.objects.filter(
        version=version, concept=other or 0, term__language=source.language
    )
    return other if other != own and named.exists() else None


def statements_for(version: int, subject: str, answer: str) -> list[Statement]:
    source, offered = terms_of(subject)
    refusal = Statement(Verdict.MISTRANSLATED, source.pk, offered.pk)
    match answer.split(":"):
        case [Verdict.UNSURE]:
            return [Statement(Verdict.UNSURE, source.pk, offered.pk)]
        case ["reject"]:
            return [refusal]
        case ["accept"]:
            chosen, also = offered.pk, []
        case ["correct", pk] if answering.ID.fullmatch(pk) and Term.objects.filter(pk=pk).exists():
            chosen, also = int(pk), [refusal._replace(derived=True)]
        case _:
            raise UserError(_("That is not one of the answers."))
    if concept := other_concept(version, source, chosen):
        raise UserError(
            _("That is already a term of {concept}. Merge the concepts, or move it, there.").format(
                concept=ledger.curie(concept)
            )
        )
    return [*merge_statements(version, source.pk, chosen), *also]


answer_translation = answering.answerer(ANSWERS, encoded, statements_for)
