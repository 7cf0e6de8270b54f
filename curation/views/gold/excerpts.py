"""A short stretch of text, once for each version of the spans in it."""

from collections.abc import Sequence
from itertools import pairwise

from kg.text.spans import Span

CONTEXT_CHARACTERS = 45

Piece = tuple[str, bool, list[str]]  # text, whether it is marked, and the labels that end with it


def excerpt(
    text: str, *versions: Sequence[Span], context: int = CONTEXT_CHARACTERS
) -> list[list[Piece]]:
    every = [span for spans in versions for span in spans]
    start = max(min(span.start for span in every) - context, 0)
    end = min(max(span.end for span in every) + context, len(text))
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
