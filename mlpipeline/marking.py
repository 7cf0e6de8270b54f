"""Marks a pasted text with the curated graph as the dictionary, and with the seeds alone.

No model runs. The text's phrases are looked up, so the graph's size does not matter.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from django.utils.translation import gettext

from curation.regrouping import statements
from curation.terms.rules import rules_of
from kg import database
from kg.errors import UserError
from kg.graph import store
from kg.graph.members import Member
from kg.graph.partition import qualified
from kg.models import ConceptState, Membership
from kg.text.dictionary import Dictionary
from kg.text.keys import HAN, MAX_TERM_LENGTH, language_of, term_key
from kg.text.rules import Rules
from kg.text.sentences import split_sentences
from kg.text.spans import Span
from mlpipeline.ner.abbreviations import find_definitions
from mlpipeline.ner.cleaning import ACRONYM, seed_fault
from mlpipeline.ner.linking import Identity, link_mentions

LONGEST_TEXT = 20_000
# Words, signs or Chinese characters in the longest term that is looked for.
MOST_TOKENS = 24
_TOKEN = re.compile(rf"[^\W{HAN}]+|\S")


class Found(NamedTuple):
    start: int
    end: int
    text: str
    term: int | None  # None for an ambiguous name that nothing in the text resolves
    concept: int | None = None
    name: str = ""  # the concept's preferred term
    types: Sequence[str] = ()


class Marking(NamedTuple):
    graph: list[Found]
    seeds: list[Found]


def _keys(text: str, sentences: Iterable[Span]) -> Iterator[str]:
    for sentence in sentences:
        tokens = [token.span() for token in _TOKEN.finditer(text, *sentence[:2])]
        for first, (start, _) in enumerate(tokens):
            for _, end in tokens[first : first + MOST_TOKENS]:
                if end - start <= MAX_TERM_LENGTH:
                    key = term_key(text[start:end])
                    yield from (key, key.lower())


def _members(version: int, keys: Iterable[str]) -> dict[Identity, Member]:
    identities = {
        pk: Identity(key, sense)
        for chunk in database.chunks({key for key in keys if "\x00" not in key})
        for pk, key, sense in database.select(
            "SELECT id, key, sense FROM kg_term WHERE key IN :keys", keys=chunk
        )
    }
    return {
        identities[term]: member
        for chunk in database.chunks(identities)
        for term, member in store.load_members(version, terms=chunk).items()
    }


def _is_fit_seed(member: Member) -> bool:
    is_listed = member.origin == Membership.Origin.VOCABULARY
    return is_listed and seed_fault(member.text) in ("", ACRONYM)


def _in_graph(identity: Identity, member: Member) -> bool:
    """An abbreviation counts only where the text defines it, and a translation once it is found."""
    if member.origin == Membership.Origin.VOCABULARY:
        return bool(member.concept) and (_is_fit_seed(member) or member.count > 0)
    return bool(member.concept) and not identity.sense and member.source is None


def _linked(
    text: str, defining: Sequence[Span], entries: Mapping[Identity, Member]
) -> Iterator[tuple[Span, Identity | None]]:
    """Spans labelled with their term's id, or with '' and then perhaps an abbreviation's term."""
    codes: dict[str, dict[str, frozenset[str]]] = defaultdict(dict)
    for (key, sense), member in entries.items():
        codes[key][sense] = frozenset(qualified(*code) for code in member.codes)
    definitions = [d for sentence in defining for d in find_definitions(text, sentence)]
    matches = list(Dictionary(codes).match(text))
    for start, end, term, long_form in link_mentions(text, matches, codes, definitions):
        entry = entries.get(long_form or term)
        yield Span(start, end, str(entry.term) if entry else ""), long_form and term


def _with_the_graph(
    text: str, sentences: Sequence[Span], members: Mapping[Identity, Member]
) -> list[Span]:
    entries = {identity: m for identity, m in members.items() if _in_graph(identity, m)}
    spans = []
    for span, abbreviation in _linked(text, sentences, entries):
        known = members.get(abbreviation) if abbreviation else None
        if not known or known.concept:
            spans.append(span._replace(label=str(known.term)) if known else span)
    boundaries = [
        statement
        for chunk in database.chunks(member.term for member in members.values())
        for statement in statements(
            "d.status = 'standing' AND d.verdict = 'boundary' AND d.right_id IN :ids", ids=chunk
        )
    ]
    return Rules(rules_of(boundaries, {}, by_type=False)).apply(text, spans)


def _described(version: int, text: str, spans: Sequence[Span]) -> list[Found]:
    terms = [int(span.label) if span.label else None for span in spans]
    members = store.load_members(version, terms=set(filter(None, terms)))
    rows = ConceptState.objects.filter(
        version=version, concept__in={member.concept for member in members.values()}
    ).values_list("concept", "preferred__text", "types")
    concepts = {row[0]: row for row in rows}
    about: dict[int | None, tuple] = {
        term: concepts[member.concept] for term, member in members.items() if member.concept
    }
    return [
        Found(start, end, text[start:end], term, *about.get(term, ()))
        for (start, end, _), term in zip(spans, terms, strict=True)
    ]


def mark_text(text: str) -> Marking:
    """Offsets are code points. The longest term wins, as in a run."""
    if not text.strip():
        raise UserError(gettext("Give a text to mark."))
    if len(text) > LONGEST_TEXT:
        raise UserError(
            gettext(
                "The text has {count:,} characters and the limit is {most:,}. Mark it in "
                "parts, or import it as a corpus."
            ).format(count=len(text), most=LONGEST_TEXT)
        )
    sentences = list(split_sentences(text, language_of(text), 0))
    with database.snapshot():
        version = store.required_version()
        members = _members(version, _keys(text, sentences))
        seeds = {identity: member for identity, member in members.items() if _is_fit_seed(member)}
        marked = _described(version, text, _with_the_graph(text, sentences, members))
        return Marking(
            [found for found in marked if found.concept or not found.term],
            _described(version, text, [span for span, _ in _linked(text, [], seeds)]),
        )
