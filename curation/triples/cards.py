"""What a curator needs on screen to judge one triple."""

from dataclasses import dataclass, field

from curation import log
from curation.queue import Item
from curation.regrouping import curators_terms
from curation.triples import evidence
from curation.triples.answers import parts_of
from kg.graph import lookup, store
from kg.graph.members import Member
from kg.models import ConceptState, RelationType
from termloom.accounts.models import User

SHOWN_PASSAGES = 5


@dataclass
class Card:
    subject: str
    item: Item | None
    relation: RelationType
    ends: list[tuple[Member, ConceptState | None]]
    passages: list[evidence.Passage]
    others: list[str]  # the wordings of the other relations that the types allow
    may_reverse: bool
    token: str = field(default_factory=log.new_token)


def triple_card(user: User, version: int, subject: str, item: Item | None = None) -> Card:
    head, relation, tail = parts_of(subject)
    members = store.load_members(version, terms=[head, tail])
    members |= curators_terms({head, tail} - members.keys())
    states = lookup.states_of(version, [member.concept or 0 for member in members.values()])
    ends = [(members[term], states.get(members[term].concept or 0)) for term in (head, tail)]
    terms = evidence.terms_by_concept(version, states)
    heads, tails = (terms.get(member.concept or 0, {member.term}) for member, _ in ends)
    types: list[list[str]] = [state.types if state else [] for _, state in ends]
    others = [
        wording
        for each in RelationType.objects.visible().exclude(pk=relation.pk)
        for wording, (first, second) in {each.reverse: types[::-1], each.name: types}.items()
        if each.scheme.allows(first, second)
    ]
    return Card(
        subject,
        item,
        relation,
        ends,
        evidence.passages(user, version, heads, relation.name, tails, SHOWN_PASSAGES),
        sorted(others, key=lambda wording: wording.startswith("reverse ")),
        not relation.is_symmetric and relation.scheme.allows(types[1], types[0]),
    )
