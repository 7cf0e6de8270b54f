"""What a curator needs on screen to map one concept."""

from dataclasses import dataclass, field
from typing import NamedTuple

from curation import log
from curation.gold.blindness import visible_contexts
from curation.mapping.answers import parts_of
from curation.models import Suggestion
from curation.queue import Item
from kg.graph import lookup, mentions, store
from kg.graph.members import Member, prominence
from kg.models import ConceptState, Source
from termloom.accounts.models import User

SHOWN_TERMS = 12
SHOWN_CONTEXTS = 3


class Offer(NamedTuple):
    code: str
    heading: str
    name: str  # the entry's name that matched
    score: float


@dataclass
class Card:
    subject: str
    item: Item | None
    members: list[Member]
    state: ConceptState | None
    vocabulary: Source
    offers: list[Offer]
    contexts: list[mentions.Context]
    token: str = field(default_factory=log.new_token)

    @property
    def name(self) -> str:
        return self.state.preferred.text if self.state else self.members[0].text


def mapping_card(user: User, version: int, subject: str, item: Item | None = None) -> Card:
    term, vocabulary = parts_of(subject)
    concept = store.load_members(version, terms=[term])[term].concept or 0
    family = store.load_members(version, terms=[term], concepts=[concept])
    members = sorted(family.values(), key=prominence)[:SHOWN_TERMS]
    offered = Suggestion.objects.filter(term=term, vocabulary=vocabulary).first()
    return Card(
        subject,
        item,
        members,
        lookup.states_of(version, [concept]).get(concept),
        Source.objects.get(pk=vocabulary),
        [Offer(*entry) for entry in offered.entries] if offered else [],
        visible_contexts(user, mentions.contexts(version, members[0].term, SHOWN_CONTEXTS)),
    )
