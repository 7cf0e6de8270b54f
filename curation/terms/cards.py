"""What a curator needs on screen to judge a boundary or a new term."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from curation import log
from curation.gold.blindness import visible_contexts
from curation.queue import Item
from curation.regrouping import statements
from curation.terms import boundaries, candidates
from kg.graph import mentions, store
from kg.graph.members import Member
from kg.graph.mentions import Context
from kg.models import Term
from kg.text.keys import HAN
from kg.text.spans import Span
from termloom.accounts.models import User

SHOWN_CONTEXTS = 5
REACH_WORDS = 8
_WORD = re.compile(rf"[^\W{HAN}]+|\S")


class Word(NamedTuple):
    """Without offsets, text that a boundary cannot be moved to."""

    text: str
    start: int | None = None
    end: int | None = None
    part: str = ""  # "short" or "long" inside those candidates


@dataclass
class Card:
    subject: str
    item: Item | None
    term: Term
    longer: Term | None
    members: list[Member | None]  # of the term, then of the longer one, where they are in the graph
    contexts: list[Context]
    token: str = field(default_factory=log.new_token)

    @property
    def type(self) -> str:
        return self.item.type if self.item else ""

    @property
    def places(self) -> list[tuple[Context, list[Word]]]:
        return [(context, _words(context, self.term.text)) for context in self.contexts]

    @property
    def candidates(self) -> list[tuple[Term | None, Member | None]]:
        return list(zip((self.term, self.longer), self.members, strict=False))


def _words(context: Context, short: str) -> list[Word]:
    origin = context.start - len(context.before)
    text = context.before + context.mention + context.after
    long = Span(context.start, context.start + len(context.mention))
    within = (boundaries.inner(short, context.mention) or Span(0, 0)).shifted(context.start)
    spans = [Span(*match.span()) for match in _WORD.finditer(text) if match[0] != "…"]
    inside = [n for n, span in enumerate(spans) if span.shifted(origin).overlaps(long)]
    words, position = [], 0
    for start, end, _ in spans[max(inside[0] - REACH_WORDS, 0) : inside[-1] + REACH_WORDS + 1]:
        span = Span(start, end).shifted(origin)
        part = "short" if span.overlaps(within) else "long" if span.overlaps(long) else ""
        words += [Word(text[position:start]), Word(text[start:end], *span[:2], part)]
        position = end
    return [*words, Word(text[position:])]


def _card(
    version: int, subject: str, item: Item | None, terms: list[Term], contexts: list[Context]
) -> Card:
    found = store.load_members(version, terms=[term.pk for term in terms])
    members = [m if (m := found.get(term.pk)) and m.concept else None for term in terms]
    return Card(subject, item, terms[0], terms[1] if terms[1:] else None, members, contexts)


def boundary_card(user: User, version: int, subject: str, item: Item | None = None) -> Card:
    short, long = boundaries.terms_of(subject)
    settled = statements(
        "d.status = 'standing' AND d.verdict = 'boundary' AND d.right_id = :long", long=long.pk
    )
    done = [
        (s.value["place"][0], Span(0, len(s.value["passage"])).shifted(s.value["place"][1]))
        for s in settled
        if s.value["place"]
    ]
    contexts = [
        c
        for c in mentions.sighted(version, long.pk, SHOWN_CONTEXTS + len(done))
        if not any(c.document == pk and span.start <= c.start < span.end for pk, span in done)
    ]
    shown = visible_contexts(user, contexts)[:SHOWN_CONTEXTS]
    return _card(version, subject, item, [short, long], shown)


def term_card(user: User, version: int, subject: str, item: Item | None = None) -> Card:
    term = candidates.term_of(subject)
    contexts = visible_contexts(user, mentions.sighted(version, term.pk, SHOWN_CONTEXTS))
    return _card(version, subject, item, [term], contexts)
