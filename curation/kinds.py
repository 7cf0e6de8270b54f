"""The kinds of review that share the one queue."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from curation.answering import Details
from curation.mapping import answers as mappings
from curation.mapping.cards import mapping_card
from curation.queue import Item, open_count
from curation.synonyms import answers as synonyms
from curation.synonyms.cards import build_card
from curation.terms import boundaries, candidates, cards
from curation.translations import answers as translations
from curation.translations.cards import translation_card
from curation.triples import answers as triples
from curation.triples.cards import triple_card
from curation.verdicts import Statement
from kg.errors import UserError
from termloom.accounts.models import User


class Kind(NamedTuple):
    """Its words are English, as sheets and jobs need them. Pages translate them."""

    name: str
    title: str
    question: str
    items: str
    answers: Mapping[str, str]
    answer: Callable[[User, str, str, Details], int]
    statements_for: Callable[[int, str, str], list[Statement]]
    build_card: Callable[[User, int, str, Item | None], Any]
    terms_of: Callable[[str], Collection[int]]  # of a subject
    # From a subject, an answer and its details: the answer as it is stored and compared.
    encode: Callable[[str, str, Details], str] = lambda subject, answer, details: answer

    @property
    def templates(self) -> dict[str, str]:
        parts = ("evidence", "notes", "verdicts")
        return {part: f"curation/{self.name}/_{part}.html" for part in parts}

    def wording(self, answer: str) -> str:
        """An answer may carry a detail after a colon, such as its type."""
        return _(self.answers[answer.partition(":")[0]])


KINDS = {
    kind.name: kind
    for kind in [
        Kind(
            synonyms.QUEUE,
            gettext_noop("Synonyms"),
            gettext_noop("Do these mean the same?"),
            gettext_noop("synonym pairs"),
            synonyms.ANSWERS,
            synonyms.answer_pair,
            synonyms.statements_for,
            build_card,
            synonyms.terms_of,
        ),
        Kind(
            boundaries.QUEUE,
            gettext_noop("Boundaries"),
            gettext_noop("Where does the term end?"),
            gettext_noop("boundary disputes"),
            boundaries.ANSWERS,
            boundaries.answer_boundary,
            boundaries.statements_for,
            cards.boundary_card,
            lambda subject: [t.pk for t in boundaries.terms_of(subject)],
        ),
        Kind(
            candidates.QUEUE,
            gettext_noop("New terms"),
            gettext_noop("Is this a term, and of which type?"),
            gettext_noop("new terms"),
            candidates.ANSWERS,
            candidates.answer_term,
            candidates.statements_for,
            cards.term_card,
            lambda subject: [candidates.term_of(subject).pk],
            lambda subject, answer, details: candidates.encoded(answer, details.type_name),
        ),
        Kind(
            mappings.QUEUE,
            gettext_noop("Mappings"),
            gettext_noop("Which entry is this concept?"),
            gettext_noop("mappings"),
            mappings.ANSWERS,
            mappings.answer_mapping,
            mappings.statements_for,
            mapping_card,
            lambda subject: mappings.parts_of(subject)[:1],
            mappings.encoded,
        ),
        Kind(
            triples.QUEUE,
            gettext_noop("Relations"),
            gettext_noop("Does this relation hold?"),
            gettext_noop("relations"),
            triples.ANSWERS,
            triples.answer_triple,
            triples.statements_for,
            triple_card,
            lambda subject: triples.parts_of(subject)[::2],
            triples.encoded,
        ),
        Kind(
            translations.QUEUE,
            gettext_noop("Translations"),
            gettext_noop("Is this its translation?"),
            gettext_noop("translations"),
            translations.ANSWERS,
            translations.answer_translation,
            translations.statements_for,
            translation_card,
            lambda subject: [t.pk for t in translations.terms_of(subject)],
            translations.encoded,
        ),
    ]
}


def open_counts(version: int | None) -> list[tuple[Kind, int]]:
    return [(kind, open_count(name, version)) for name, kind in KINDS.items()]


def kind_of(subject: str) -> Kind:
    if (kind := KINDS.get(subject.partition(":")[0])) is None:
        raise UserError(_("That is not a question of any queue."))
    return kind


def statements_for(version: int, subject: str, answer: str) -> list[Statement]:
    return kind_of(subject).statements_for(version, subject, answer)


def encoded(subject: str, answer: str, details: Details) -> str:
    """For a ruling. One on an edit has no subject."""
    return kind_of(subject).encode(subject, answer, details) if subject else answer
