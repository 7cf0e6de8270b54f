"""Where terms occur: sentences around a term, and a document cut at its mentions."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from kg import database
from kg.graph import store
from kg.models import Document, Membership

CONTEXT_CHARACTERS = 160
_TAGGING = "(SELECT tagging_id FROM kg_graphversion WHERE id = :version)"


class Context(NamedTuple):
    document: int
    identifier: str
    start: int
    before: str
    mention: str
    after: str


class Piece(NamedTuple):
    """A stretch of a document; `term` is None between mentions."""

    text: str
    start: int
    term: int | None = None
    concept: int | None = None
    origin: str = ""


def context_of(document: int, identifier: str, text: str, place: Sequence[int]) -> Context:
    start, end, first, last = place
    before, after = text[first:start], text[end:last]
    if len(before) > CONTEXT_CHARACTERS:
        before = "… " + before[-CONTEXT_CHARACTERS:].split(" ", 1)[-1]
    if len(after) > CONTEXT_CHARACTERS:
        after = after[:CONTEXT_CHARACTERS].rsplit(" ", 1)[0] + " …"
    return Context(document, identifier, start, before, text[start:end], after)


def contexts(version: int, term: int, limit: int, offset: int = 0) -> list[Context]:
    """The term's first sentence in each of up to `limit` documents."""
    # SQLite would compile the statement anew for each value bound to a LIMIT.
    rows = database.select(
        f"""SELECT d.id, d.identifier, d.text, o.spans FROM (
            SELECT document_id, spans FROM kg_occurrence o
            WHERE tagging_id = {_TAGGING} AND term_id = :term AND NOT EXISTS (
                SELECT 1 FROM kg_correction c WHERE c.version_id = :version
                AND c.term_id = :term AND c.document_id = o.document_id)
            UNION ALL SELECT document_id, spans FROM kg_correction
            WHERE version_id = :version AND term_id = :term AND spans <> '[]'
            ORDER BY document_id LIMIT {limit:d} OFFSET :offset
        ) o JOIN kg_document d ON d.id = o.document_id ORDER BY d.id""",
        version=version,
        term=term,
        offset=offset,
    )
    return [context_of(pk, name, text, json.loads(spans)[0]) for pk, name, text, spans in rows]


def sighted(version: int, term: int, limit: int) -> list[Context]:
    """Places where a string is written, marked or not: one in each document, then the others."""
    rows = database.select(
        f"""SELECT d.id, d.identifier, d.text, s.spans
        FROM kg_sighting s JOIN kg_document d ON d.id = s.document_id
        WHERE s.tagging_id = {_TAGGING} AND s.term_id = :term
        ORDER BY s.document_id LIMIT :limit""",
        version=version,
        term=term,
        limit=limit,
    )
    places = [
        (turn, context_of(pk, name, text, place))
        for pk, name, text, spans in rows
        for turn, place in enumerate(json.loads(spans)[:limit])
    ]
    return [context for _, context in sorted(places)[:limit]]


def pieces(
    version: int, document: Document, places: Mapping[int, Sequence[Sequence[int]]]
) -> Iterator[Piece]:
    """The whole text in order, also cut where the title ends. `places` are by term.

    Rejected terms are not marked, nor is a term inside another.
    """
    marks = [
        (start, end, (m.term, m.concept, m.origin))
        for m in store.load_members(version, terms=list(places)).values()
        if m.concept or m.origin == Membership.Origin.AMBIGUOUS
        for start, end, *_ in places[m.term]
    ]
    cuts = [(place, place, None) for place in (document.title_length, len(document.text))]
    position = 0
    for start, end, term in sorted([*marks, *cuts], key=lambda mark: (mark[0], -mark[1])):
        if start > position:
            yield Piece(document.text[position:start], position)
        if term and start >= position:
            yield Piece(document.text[start:end], start, *term)
        if start >= position:
            position = end
