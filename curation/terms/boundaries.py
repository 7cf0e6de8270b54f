"""Where does a term end? A dispute is a short candidate inside a long one."""

import json

from django.utils.translation import gettext, gettext_noop

from curation import answering, log
from curation.answering import Details
from curation.gold import blindness
from curation.models import Judgement, ReviewItem
from curation.regrouping import statements
from curation.terms.candidates import type_named
from curation.verdicts import Statement, Verdict
from kg import database
from kg.errors import UserError
from kg.graph import store
from kg.models import Document, Term
from kg.text.dictionary import Dictionary
from kg.text.keys import IN_A_WORD, MAX_TERM_LENGTH, tidy
from kg.text.spans import Span
from termloom.accounts.models import User

QUEUE = "boundary"
SHORT, LONG, BOTH, NEITHER, MOVED = "short", "long", "both", "neither", "moved"
ANSWERS = {
    SHORT: gettext_noop("the shorter"),
    LONG: gettext_noop("the longer"),
    BOTH: gettext_noop("both are terms"),
    NEITHER: gettext_noop("neither is a term"),
    MOVED: gettext_noop("boundary moved"),
    Verdict.UNSURE.value: gettext_noop("unsure"),
}


def subject_of(short: int, long: int) -> str:
    return f"{QUEUE}:{short}:{long}"


def question_of(subject: str) -> str:
    """An answer about one place has a subject of its own, which begins with its dispute's."""
    return subject.partition("@")[0]


def terms_of(subject: str) -> tuple[Term, Term]:
    ids = answering.ids_in(question_of(subject), QUEUE, 2)
    terms = Term.objects.filter(sense="").in_bulk(ids)
    if len(terms) < 2 or inner(terms[ids[0]].text, terms[ids[1]].text) is None:
        raise UserError(gettext("That is not a question of this queue."))
    return terms[ids[0]], terms[ids[1]]


def inner(short: str, long: str) -> Span | None:
    return max(Dictionary([short]).everywhere(long), default=None)


def _place(version: int, user: User, long: Term, details: Details) -> tuple[str, Span]:
    rows = database.select(
        """SELECT s.spans FROM kg_sighting s JOIN kg_graphversion v ON v.tagging_id = s.tagging_id
        WHERE v.id = :version AND s.term_id = :term AND s.document_id = :document""",
        version=version,
        term=long.pk,
        document=details.document,
    )
    if not blindness.hidden_from(user, [details.document]):
        for start, end, *_ in json.loads(rows[0][0]) if rows else ():
            if start == details.start:
                return Document.objects.get(pk=details.document).text, Span(start, end)
    raise UserError(gettext("Choose one of the places where the longer candidate is written."))


def _moved(text: str, place: Span, details: Details) -> Span:
    span = Span(details.moved_start, details.moved_end)
    written = text[span.start : span.end]
    if span.end > len(text) or not written.strip() or not span.overlaps(place):
        raise UserError(gettext("The term has to share some words with the longer candidate."))
    if len(written) > MAX_TERM_LENGTH:
        raise UserError(
            gettext("A term may have at most {most} characters.").format(most=MAX_TERM_LENGTH)
        )
    if written != written.strip() or any(IN_A_WORD.match(text, end) for end in span[:2]):
        raise UserError(gettext("A term has to begin and end with a whole word."))
    return span


def _decisions(
    short: Term, long: Term, text: str, place: Span, chosen: list[Span], details: Details
) -> list[Statement]:
    """`place` and `chosen` are stretches of `text`, which is a document or the long term."""
    path = type_named(details.type_name).path if chosen else []
    terms = store.ensure_terms((tidy(text[span.start : span.end]), "") for span in chosen)
    start, end = min(s.start for s in [place, *chosen]), max(s.end for s in [place, *chosen])
    value = {
        "passage": text[start:end],
        "marks": [
            [span.start - start, span.end - start, term, path[-1]]
            for span, term in zip(chosen, terms, strict=True)
        ],
        "place": [details.document, start] if details.only_here else [],
    }
    made = [Statement(Verdict.BOUNDARY, short.pk, long.pk, value)]
    made += [Statement(Verdict.IS_TERM, term, value=path, derived=True) for term in terms]
    # A term that reaches beyond the long candidate says nothing of its other places.
    if not details.only_here and (start, end) == place[:2] and long.pk not in terms:
        rejected = [long] if chosen else [long, short]
        made += [Statement(Verdict.NOT_A_TERM, term.pk, derived=True) for term in rejected]
    return made


def _proposal(
    version: int, user: User | None, subject: str, answer: str, details: Details
) -> tuple[str, list[Statement]]:
    """The answer in the one form that raters who agree share, and its decisions."""
    short, long = terms_of(subject)
    if answer not in ANSWERS:
        raise UserError(gettext("That is not one of the answers."))
    if answer == Verdict.UNSURE:
        return answer, [Statement(answer, short.pk, long.pk)]
    text, place = long.text, Span(0, len(long.text))
    if user and (details.only_here or answer == MOVED):
        text, place = _place(version, user, long, details)
    within = inner(short.text, text[place.start : place.end])
    spans = {SHORT: Span(*(within or place)[:2]).shifted(place.start), LONG: place}
    if answer == MOVED:
        moved = _moved(text, place, details)
        answer = next((name for name, span in spans.items() if span == moved), MOVED)
        spans[MOVED] = moved
    chosen = [spans[n] for n in {BOTH: [LONG, SHORT], NEITHER: []}.get(answer, [answer])]
    if not details.type_name:
        asked = ReviewItem.objects.filter(version=version, subject=question_of(subject))
        details = details._replace(
            type_name=asked.values_list("left_type", flat=True).first() or ""
        )
    made = _decisions(short, long, text, place, chosen, details)
    return f"{MOVED}:{made[1].left}" if answer == MOVED else answer, made


def statements_for(version: int, subject: str, answer: str) -> list[Statement]:
    """For a ruling: the decisions of a rater who answered so, or else those of the plain answer."""
    answers = Judgement.objects.filter(subject=subject, action=Judgement.Action.ANSWER)
    if given := answers.filter(answer=answer, undone_by=None).order_by("pk").last():
        return statements("d.judgement_id = :pk", pk=given.pk)
    if answer == MOVED or subject != question_of(subject):
        raise UserError(gettext("Choose one of the answers that were given."))
    return _proposal(version, None, subject, answer, Details())[1]


def answer_boundary(user: User, subject: str, answer: str, details: Details) -> int:
    """An answer about one place holds at once, and leaves the dispute open for the others."""
    subject, raters = question_of(subject), 0
    with log.deciding(user) as version:
        answer, proposed = _proposal(version, user, subject, answer, details)
        if proposed[0].verdict == Verdict.BOUNDARY and details.only_here:
            subject, raters = f"{subject}@{details.document}:{details.start}", 1
        return answering.record_answer(version, user, subject, answer, proposed, details, raters)
