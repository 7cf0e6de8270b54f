"""A document with its spans, as PubTator, CoNLL or JSONL."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from kg.text.keys import HAN
from kg.text.spans import Span

_TOKEN = re.compile(rf"[^\W{HAN}]+|\S")
_BREAKS = re.compile(r"[^\S ]")


class Annotated(NamedTuple):
    identifier: str
    text: str
    title_length: int
    spans: Sequence[Span]
    sentences: Sequence[Span]


def pubtator(document: Annotated) -> str:
    """Line breaks and tabs become spaces, which leaves every offset as it is."""
    text, name = _BREAKS.sub(" ", document.text), re.sub(r"[\s|]", "_", document.identifier)
    # Offsets count a space after the title, so a text without one is cut where it has a space.
    cuts = (s.end for s in document.sentences if text[s.end : s.end + 1] == " ")
    cut = document.title_length or next(cuts, len(text))
    lines = [f"{name}|t|{text[:cut]}", f"{name}|a|{text[cut + 1 :]}"]
    lines += [
        f"{name}\t{s.start}\t{s.end}\t{text[s.start : s.end]}\t{s.label}\t-1"
        for s in document.spans
    ]
    return "\n".join(lines) + "\n\n"


def tokens(text: str, sentence: Span, cuts: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Words, marks and Chinese characters, also cut at the sorted offsets in `cuts`."""
    for match in _TOKEN.finditer(text, sentence.start, sentence.end):
        start, end = match.span()
        yield from pairwise(
            [start, *cuts[bisect_right(cuts, start) : bisect_right(cuts, end - 1)], end]
        )


def conll(document: Annotated) -> str:
    spans = sorted(document.spans)
    starts = [span.start for span in spans]
    cuts = sorted({offset for span in spans for offset in span[:2]})
    lines = ["-DOCSTART-\tO", ""]
    for sentence in document.sentences:
        for start, end in tokens(document.text, sentence, cuts):
            span, tag = spans[bisect_right(starts, start) - 1] if spans else Span(0, 0), "O"
            if span.start <= start < span.end:
                tag = f"{'B' if start == span.start else 'I'}-{'_'.join(span.label.split())}"
            lines.append(f"{document.text[start:end]}\t{tag}")
        lines.append("")
    return "\n".join(lines) + "\n"


def jsonl(document: Annotated) -> str:
    spans = [span._asdict() for span in document.spans]
    record = {"id": document.identifier, "text": document.text, "spans": spans}
    return json.dumps(record, ensure_ascii=False) + "\n"


WRITERS: dict[str, Callable[[Annotated], str]] = {
    "pubtator": pubtator,
    "conll": conll,
    "jsonl": jsonl,
}
