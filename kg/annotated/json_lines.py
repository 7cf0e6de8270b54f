"""One JSON object a document: Termloom's own JSONL, and doccano's in its several shapes."""

import json
import re
from collections.abc import Iterator
from typing import Any

from kg.annotated.records import OTHER, RELATIONS, Annotated, Losses, checked_mark
from kg.readers.corpora import checked_text
from kg.readers.files import InputFile

_SPACE = re.compile(r"\s*")
_SPAN_LISTS = ("spans", "entities", "label", "labels", "annotations")


def json_objects(file: InputFile) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its first line, whether they come a line each, indented or in an array."""
    content, decoder, position, counted, line = file.text(), json.JSONDecoder(), 0, 0, 1
    while (position := _SPACE.match(content, position).end()) < len(content):  # type: ignore[union-attr]
        line, counted = line + content.count("\n", counted, position), position
        try:
            value, position = decoder.raw_decode(content, position)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too large or too deeply nested")
            raise file.error(getattr(error, "lineno", line), f"not valid JSON ({cause})") from error
        for found in value if isinstance(value, list) else [value]:
            if not isinstance(found, dict):
                raise file.error(line, "expected a JSON object for each document")
            yield line, found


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
        marks = []
        for span in (span for spans in lists for span in spans):
            if isinstance(span, dict):
                ends = (span.get(end, span.get(f"{end}_offset")) for end in ("start", "end"))
                span = [*ends, span.get("label")]
            if isinstance(span, list):
                marks.append(checked_mark(file, line, text, span))
            else:
                losses[OTHER] += 1
        yield Annotated(document, marks if lists else None)


def _line(record: Annotated, **spans: Any) -> str:
    fields = {"id": record.document.identifier, "text": record.text, **spans}
    # Some readers end a line at these as well.
    breaks = {ord(mark): json.dumps(mark)[1:-1] for mark in "\x85\u2028\u2029"}
    return json.dumps(fields, ensure_ascii=False).translate(breaks) + "\n"


def write(record: Annotated, losses: Losses) -> str:
    return _line(record, spans=[mark.span._asdict() for mark in record.marks or ()])


def write_doccano(record: Annotated, losses: Losses) -> str:
    return _line(record, label=[mark.span for mark in record.marks or ()])
