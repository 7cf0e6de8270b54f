"""Everything that a curator needs on screen to judge one pair."""

import json
import re
from dataclasses import dataclass, field

from django.utils.translation import gettext

from curation import log
from curation.gold import blindness
from curation.queue import Item
from curation.regrouping import statements
from curation.synonyms.answers import terms_of
from curation.verdicts import APART
from kg import database
from kg.graph import mentions, store
from kg.graph.members import CANDIDATE, Member, prominence
from kg.text.keys import words
from termloom.accounts.models import User

SHOWN_TERMS = 12
SHOWN_CONTEXTS = 3


@dataclass
class Side:
    term: Member
    pieces: list[tuple[str, bool]]  # the term's text, and whether the other term lacks that piece
    others: list[Member]
    term_count: int
    types: list[str]
    codes: list[str]
    contexts: list[mentions.Context]
    status: str  # empty for a candidate

    @property
    def hidden_terms(self) -> int:
        return max(self.term_count - 1 - len(self.others), 0)


@dataclass
class Card:
    subject: str
    left: Side
    right: Side
    item: Item | None
    warnings: list[str]
    token: str = field(default_factory=log.new_token)

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.left, self.right

    @property
    def merged_size(self) -> int:
        return self.left.term_count + self.right.term_count


def highlight(text: str, other: str) -> list[tuple[str, bool]]:
    shared = set(words(other))
    pieces = re.findall(r"[A-Za-z]+(?:'s\b)?|\d+(?:\.\d+)?|.", text)
    runs: list[tuple[str, bool]] = []
    for piece in pieces:
        differs = not shared.issuperset(words(piece)) and piece != "-"
        if runs and runs[-1][1] == differs:
            piece = runs.pop()[0] + piece
        runs.append((piece, differs))
    return runs


def build_card(user: User, version: int, subject: str, item: Item | None = None) -> Card:
    terms = terms_of(subject)
    if item:
        concepts = {concept for concept in item.concepts if concept}
    else:
        concepts = {
            m.concept for m in store.load_members(version, terms=terms).values() if m.concept
        }
    members = store.load_members(version, terms=terms, concepts=concepts)
    states = database.select(
        "SELECT concept_id, types, status FROM kg_conceptstate"
        " WHERE version_id = :version AND concept_id IN :concepts",
        version=version,
        concepts=concepts,
    )
    types = {concept: names for concept, names, _ in states}
    statuses = {concept: status for concept, _, status in states if status != CANDIDATE}

    def side(term: Member, other: Member) -> Side:
        # Two terms of one concept are shown alone, so that the machine's opinion stays hidden.
        apart = term.concept is not None and term.concept != other.concept
        family = [m for m in members.values() if m.concept == term.concept] if apart else [term]
        others = sorted((m for m in family if m is not term), key=prominence)[:SHOWN_TERMS]
        contexts: list[mentions.Context] = []
        for source in [m for m in (term, *others) if m.count][:2]:
            if len(contexts) < SHOWN_CONTEXTS:
                contexts += mentions.contexts(version, source.term, SHOWN_CONTEXTS - len(contexts))
        return Side(
            term,
            highlight(term.text, other.text),
            others,
            len(family),
            json.loads(types.get(term.concept, "[]")),
            sorted({code for member in family for _, code in member.codes}),
            contexts,
            statuses.get(term.concept, ""),
        )

    first, second = (members[term] for term in terms)
    left, right = side(first, second), side(second, first)
    hidden = blindness.hidden_from(user, {c.document for c in left.contexts + right.contexts})
    for each in (left, right):
        each.contexts = [context for context in each.contexts if context.document not in hidden]
    return Card(subject, left, right, item, _warnings(left, right, members))


def _warnings(left: Side, right: Side, members: dict[int, Member]) -> list[str]:
    found = []
    if left.types and right.types and set(left.types).isdisjoint(right.types):
        found.append(
            gettext("The types clash: {left} against {right}.").format(
                left=", ".join(left.types), right=", ".join(right.types)
            )
        )
    between = statements(
        "d.left_id IN :terms AND d.right_id IN :terms AND d.status = 'standing'", terms=set(members)
    )
    for decision in between:
        if decision.verdict in APART:
            a, b = (members[term].text for term in decision.terms)
            found.append(
                gettext(
                    "“{left}” and “{right}” were judged not the same. A merge would go to an "
                    "adjudicator."
                ).format(left=a, right=b)
            )
            break
    return found
