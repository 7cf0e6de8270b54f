"""One JSON object a document: Termloom's own JSONL, and doccano's in its several shapes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from kg.annotated.records import (
    LOOSE_RELATIONS,
    OTHER,
    Annotated,
    Losses,
    checked_mark,
    checked_relation,
    from_utf16,
)
from kg.annotated.relations import Relation, between_spans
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
        losses["comments on whole documents"] += len(_listed(found, "Comments"))
        for key in found.keys() - {*_SPAN_LISTS, "relations", "Comments"}:
            losses[f"lists under the key '{key:.40}'"] += isinstance(found[key], list)
        is_ours = "spans" in found or found.get("offsets") == _CODE_POINTS
        by_rater: dict[str, list[Mark]] = defaultdict(list)
        named: dict[str, tuple[str, Mark]] = {}  # by the id that relations know it by
        for number, span in enumerate(span for spans in lists for span in spans):
            name = str(span.get("id", number) if isinstance(span, dict) else number)
            rater = f"user-{span['user']}" if isinstance(span, dict) and "user" in span else ""
            if isinstance(span, dict):
                ends = (span.get(end, span.get(f"{end}_offset")) for end in ("start", "end"))
                span = [*ends, span.get("label")]
            if isinstance(span, list):
                units = not is_ours and _counts_utf16(text, span)
                span = [*(from_utf16(text, end) for end in span[:2]), *span[2:]] if units else span
                by_rater[rater].append(checked_mark(file, line, text, span))
                named[name] = rater, by_rater[rater][-1]
            else:
                losses[OTHER] += 1
        relations = list(_relations(file, line, _listed(found, "relations"), named, losses))
        for rater, marks in by_rater.items() or [("", [])]:
            own = tuple(relation for author, relation in relations if author == rater)
            yield Annotated(document, marks if lists or own else None, rater, relations=own)
        losses[LOOSE_RELATIONS] += sum(author not in (by_rater or [""]) for author, _ in relations)


def _listed(found: dict[str, Any], key: str) -> list[Any]:
    return found[key] if isinstance(found.get(key), list) else []


def _relations(
    file: InputFile, line: int, rows: list[Any], named: dict[str, tuple[str, Mark]], losses: Losses
) -> Iterator[tuple[str, Relation]]:
    """Each with its rater, who must have made both of its spans."""
    for row in rows:
        row = row if isinstance(row, dict) else {}
        if "head_concept" in row:
            rater, ends = "", [row["head_concept"], row.get("tail_concept")]
        else:
            ids = row.get("head", row.get("from_id")), row.get("tail", row.get("to_id"))
            (rater, head), (other, tail) = (named.get(str(each), ("", None)) for each in ids)
            ends = [head, tail if other == rater else None]
        label, is_symmetric = row.get("label", row.get("type")), row.get("symmetric") is True
        for relation in checked_relation(
            file, line, ends, label, losses, is_symmetric=is_symmetric
        ):
            yield rater, relation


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
    numbers = record.span_numbers()
    relations = [
        (
            {"head": numbers[each.head], "tail": numbers[each.tail]}
            if each.spans
            else {"head_concept": each.head, "tail_concept": each.tail}
        )
        | {"label": each.label}
        | ({"symmetric": True} if each.is_symmetric else {})
        for each in record.relations
    ]
    spans = [mark.span._asdict() for mark in record.marks or ()]
    return line_of(record, spans=spans, **({"relations": relations} if relations else {}))


def write_doccano(records: Iterable[Annotated], losses: Losses) -> Iterator[str]:
    """doccano reads a file in one shape, and has another for projects with relations."""
    records = list(records)
    has_relations = any(relation.spans for record in records for relation in record.relations)
    for record in records:
        relations = list(between_spans(record.relations, losses))
        spans = [mark.span for mark in record.marks or ()]
        shape = _with_relations(record, relations) if has_relations else {"label": spans}
        yield line_of(record, **shape, offsets=_CODE_POINTS)


def _with_relations(record: Annotated, relations: list[Relation]) -> dict[str, Any]:
    numbers = record.span_numbers()
    entities = [
        {"id": number, "label": mark.label, "start_offset": mark.start, "end_offset": mark.end}
        for number, mark in enumerate(record.marks or ())
    ]
    links = [
        {"id": number, "from_id": numbers[head], "to_id": numbers[tail], "type": label}
        for number, (head, tail, label, _) in enumerate(relations)
    ]
    return {"entities": entities, "relations": links}
