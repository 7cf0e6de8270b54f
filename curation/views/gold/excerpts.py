"""A short stretch of text, once for each version of the spans in it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from kg.annotated.relations import Relation
from kg.text.keys import IN_A_WORD
from kg.text.spans import Span

CONTEXT_CHARACTERS = 45
LONGEST_GAP = 200

Piece = tuple[str, bool, list[str]]  # text, whether it is marked, and the labels that end with it


def surroundings(text: str, span: Span, context: int) -> Span:
    """The span with up to `context` characters on each side, less any word that is cut."""
    start, end = max(span.start - context, 0), min(span.end + context, len(text))
    while 0 < start < span.start and IN_A_WORD.match(text, start):
        start += 1
    while end > span.end and IN_A_WORD.match(text, end):
        end -= 1
    return Span(start, end)


def excerpt(
    text: str, *versions: Sequence[Span], context: int = CONTEXT_CHARACTERS
) -> list[list[Piece]]:
    every = [span for spans in versions for span in spans]
    first, last = min(span.start for span in every), max(span.end for span in every)
    start, end, _ = surroundings(text, Span(first, last), context)
    return [
        [
            (
                text[a:b],
                any(s.overlaps(Span(a, b)) for s in spans),
                [s.label for s in spans if s.end == b],
            )
            for a, b in pairwise(sorted({start, end, *(x for span in spans for x in span[:2])}))
        ]
        for spans in versions
    ]


def around_ends(text: str, relation: Relation) -> list[list[Piece]]:
    """One excerpt with both of its spans, or one for each if they are far apart."""
    ends = sorted(relation.spans)
    are_near = ends and ends[1].start - ends[0].end <= LONGEST_GAP
    return [excerpt(text, spans)[0] for spans in ([ends] if are_near else [[e] for e in ends])]


def in_words(text: str, relation: Relation) -> dict[str, Any]:
    head, tail = [text[span.start : span.end] for span in relation.spans] or relation[:2]
    return relation._asdict() | {"head_words": head, "tail_words": tail}
