"""Where terms occur: sentences around a term, and a document cut at its mentions."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from kg import database
from kg.models import Document, GraphVersion

CONTEXT_CHARACTERS = 160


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


def contexts(version: int, term: int, limit: int, offset: int = 0) -> list[Context]:
    """The term's first sentence in each of up to `limit` documents."""
    rows = database.select(
        """SELECT d.id, d.identifier, d.text, o.spans
        FROM kg_occurrence o JOIN kg_document d ON d.id = o.document_id
        WHERE o.tagging_id = (SELECT tagging_id FROM kg_graphversion WHERE id = :version)
        AND o.term_id = :term ORDER BY o.document_id LIMIT :limit OFFSET :offset""",
        version=version,
        term=term,
        limit=limit,
        offset=offset,
    )
    found = []
    for document, identifier, text, spans in rows:
        start, end, first, last = json.loads(spans)[0]
        before, after = text[first:start], text[end:last]
        if len(before) > CONTEXT_CHARACTERS:
            before = "… " + before[-CONTEXT_CHARACTERS:].split(" ", 1)[-1]
        if len(after) > CONTEXT_CHARACTERS:
            after = after[:CONTEXT_CHARACTERS].rsplit(" ", 1)[0] + " …"
        found.append(Context(document, identifier, start, before, text[start:end], after))
    return found


def pieces(version: GraphVersion | None, document: Document) -> Iterator[Piece]:
    """The whole text in order, also cut where the title ends. Rejected terms are not marked."""
    rows = database.select(
        """SELECT o.spans, m.term_id, m.concept_id, m.origin FROM kg_occurrence o
        JOIN kg_membership m ON m.version_id = :version AND m.term_id = o.term_id
        WHERE o.document_id = :document AND o.tagging_id = :tagging
        AND (m.concept_id IS NOT NULL OR m.origin = 'ambiguous')""",
        version=version and version.pk,
        tagging=version and version.tagging_id,
        document=document.pk,
    )
    marks = [(span[0], span[1], rest) for spans, *rest in rows for span in json.loads(spans)]
    marks += [(place, place, []) for place in (document.title_length, len(document.text))]
    position = 0
    for start, end, term in sorted(marks, key=lambda mark: mark[:2]):
        if start > position:
            yield Piece(document.text[position:start], position)
        if term:
            yield Piece(document.text[start:end], start, *term)
        position = max(position, end)
