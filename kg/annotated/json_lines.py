"""One JSON object a document: Termloom's own JSONL, and doccano's in its several shapes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from kg.annotated.records import OTHER, RELATIONS, Annotated, Losses, checked_mark, from_utf16
from kg.exporting import json_line
from kg.readers.files import InputFile
from kg.readers.json_values import json_objects
from kg.readers.texts import checked_text
from kg.text.keys import IN_A_WORD
from kg.text.spans import Mark

_CODE_POINTS = "code points"
_SPAN_LISTS = ("spans", "entities", "label", "labels", "annotations")


def read(file: InputFile, losses: Losses) -> Iterator[Annotated]:
    for line, found in json_objects(file):
        text = found.get("text", found.get("data"))
        if not isinstance(text, str):
            raise file.error(line, 'the object has no "text"')
        identifier = "" if found.get("id") is None else str(found["id"])
        document = checked_text(file, line, identifier, "", text)
        lists = [found[key] for key in _SPAN_LISTS if isinstance(found.get(key), list)]
        for key, loss in (("relations", RELATIONS), ("Comments", "comments on whole documents")):
            losses[loss] += len(found[key]) if isinstance(found.get(key), list) else 0
        for key in found.keys() - {*_SPAN_LISTS, "relations", "Comments"}:
            losses[f"lists under the key '{key:.40}'"] += isinstance(found[key], list)
        is_ours = "spans" in found or found.get("offsets") == _CODE_POINTS
        by_rater: dict[str, list[Mark]] = defaultdict(list)
        for span in (span for spans in lists for span in spans):
            rater = f"user-{span['user']}" if isinstance(span, dict) and "user" in span else ""
            if isinstance(span, dict):
                ends = (span.get(end, span.get(f"{end}_offset")) for end in ("start", "end"))
                span = [*ends, span.get("label")]
            if isinstance(span, list):
                units = not is_ours and _counts_utf16(text, span)
                span = [*(from_utf16(text, end) for end in span[:2]), *span[2:]] if units else span
                by_rater[rater].append(checked_mark(file, line, text, span))
            else:
                losses[OTHER] += 1
        for rater, marks in by_rater.items() or [("", [])]:
            yield Annotated(document, marks if lists else None, rater)


def _counts_utf16(text: str, span: list[Any]) -> bool:
    """Some versions of doccano do, and its files quote no words that would tell.

    It shows where a span fits whole words one way and is out of range or ragged the other.
    """
    if len(span) < 2 or not all(isinstance(end, int) and end >= 0 for end in span[:2]):
        return False

    def is_neat(start: int, end: int) -> bool:
        words, cuts = text[start:end], (IN_A_WORD.match(text, place) for place in (start, end))
        return start < end <= len(text) and words == words.strip() and not any(cuts)

    in_range = 2 * span[1] <= len(text.encode("utf-16-le")) if not is_neat(*span[:2]) else False
    return in_range and is_neat(*(from_utf16(text, end) for end in span[:2]))


def line_of(record: Annotated, **spans: Any) -> str:
    return json_line({"id": record.document.identifier, "text": record.text, **spans})


def write(record: Annotated, losses: Losses) -> str:
    return line_of(record, spans=[mark.span._asdict() for mark in record.marks or ()])


def write_doccano(record: Annotated, losses: Losses) -> str:
    return line_of(record, label=[mark.span for mark in record.marks or ()], offsets=_CODE_POINTS)
