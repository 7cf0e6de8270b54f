"""What a curator needs on screen to judge one translation."""

from dataclasses import dataclass, field
from typing import NamedTuple

from curation import log
from curation.gold.blindness import visible_contexts
from curation.queue import Item
from curation.translations.answers import other_concept, terms_of
from kg.graph import lookup, mentions, store
from kg.graph.members import Member, prominence
from kg.models import ConceptState, Term
from termloom.accounts.models import User

SHOWN_TERMS = 8
SHOWN_CONTEXTS = 2


class Side(NamedTuple):
    term: Term
    mention_count: int
    state: ConceptState | None  # a translation in its source's concept has none of its own
    others: list[Member]
    contexts: list[mentions.Context]


@dataclass
class Card:
    subject: str
    item: Item | None
    source: Side
    translation: Side
    is_taken: bool  # by a concept that has a name in the source's language
    token: str = field(default_factory=log.new_token)

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.source, self.translation


def translation_card(user: User, version: int, subject: str, item: Item | None = None) -> Card:
    terms = terms_of(subject)
    members = store.load_members(version, terms=[term.pk for term in terms])
    own, other = (members[term.pk].concept or 0 if term.pk in members else 0 for term in terms)
    states = lookup.states_of(version, [own, other])
    family = sorted(store.load_members(version, concepts=states).values(), key=prominence)

    def side(term: Term, concept: int) -> Side:
        count = members[term.pk].count if term.pk in members else 0
        others = [m for m in family if m.concept == concept and m.term not in members]
        found = mentions.contexts(version, term.pk, SHOWN_CONTEXTS) if count else []
        contexts = visible_contexts(user, found)
        return Side(term, count, states.get(concept), others[:SHOWN_TERMS], contexts)

    sides = side(terms[0], own), side(terms[1], 0 if other == own else other)
    is_taken = other not in (0, own) and bool(other_concept(version, terms[0], terms[1].pk))
    return Card(subject, item, *sides, is_taken)
