"""Label Studio's JSON tasks, and its shorter JSON-MIN."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from kg.annotated.records import (
    LOOSE_RELATIONS,
    OTHER,
    RELATIONS,
    SUGGESTIONS,
    Annotated,
    Losses,
    checked_mark,
    checked_relation,
)
from kg.annotated.relations import Relation, between_spans
from kg.readers.files import InputFile
from kg.readers.json_values import json_objects
from kg.readers.texts import checked_text
from kg.text.spans import Mark

MACHINES = ("dictionary", "tagger", "file")


def read(file: InputFile, losses: Losses) -> Iterator[Annotated]:
    """For a caller that takes only spans."""
    for record in read_with_relations(file, losses):
        losses[RELATIONS] += len(record.relations) + losses.pop(LOOSE_RELATIONS, 0)
        yield record._replace(relations=())


def read_with_relations(
    file: InputFile, losses: Losses, predictions: bool = False
) -> Iterator[Annotated]:
    """With `predictions`, a task's last one is read in place of its annotations."""
    for number, (_, task) in enumerate(json_objects(file), 1):
        try:
            task = task if "data" in task else _from_min(task)
            yield from _task(file, _as_predicted(task, losses) if predictions else task, losses)
        except (AttributeError, KeyError, TypeError) as error:
            raise file.error(None, f"task {number} is not as Label Studio writes them") from error


def _from_min(row: dict[str, Any]) -> dict[str, Any]:
    values = [value for cell in row.values() if isinstance(cell, list) for value in cell]
    result = [{"type": "labels", "value": value} for value in values]
    annotations = [{"completed_by": row["annotator"], "result": result}] * ("annotator" in row)
    return {"id": row.get("id", ""), "data": {"text": row["text"]}, "annotations": annotations}


def _predictions(task: dict[str, Any]) -> list[dict[str, Any]]:
    """An export may give only their ids."""
    return [each for each in task.get("predictions", ()) if isinstance(each, dict)]


def _as_predicted(task: dict[str, Any], losses: Losses) -> dict[str, Any]:
    if not (found := _predictions(task)):
        return task
    losses["annotations of tasks that have a prediction"] += len(task.get("annotations", ()))
    losses["predictions before a task's last"] += len(found) - 1
    return task | {"annotations": found[-1:]}


def _task(file: InputFile, task: dict[str, Any], losses: Losses) -> Iterator[Annotated]:
    data = task["data"]
    texts = [data["text"]] if "text" in data else [v for v in data.values() if isinstance(v, str)]
    if len(texts) != 1 or not isinstance(texts[0], str):
        raise file.error(None, 'a task\'s data must have a "text", or only one string')
    identifier = str(data.get("document_id", task.get("id", "")))
    document = checked_text(file, None, identifier, "", texts[0])
    done = [each for each in task.get("annotations", ()) if not each.get("was_cancelled")]
    losses["skipped tasks"] += len(task.get("annotations", ())) - len(done)
    if not done:
        losses[SUGGESTIONS] += sum(len(each["result"]) for each in _predictions(task))
        yield Annotated(document, None)
    for annotation in done:
        author = annotation.get("completed_by") or ""
        rater = author.get("email") or author["id"] if isinstance(author, dict) else author
        found = list(_marks(file, document.text, annotation["result"], losses))
        yield Annotated(
            document,
            [mark for _, mark in found],
            f"user-{rater}" if isinstance(rater, int) else str(rater),
            relations=tuple(_relations(file, annotation["result"], dict(reversed(found)), losses)),
        )


def _relations(
    file: InputFile, results: list[Any], marks: dict[str, Mark], losses: Losses
) -> Iterator[Relation]:
    for result in (each for each in results if each["type"] == "relation"):
        ends = [marks.get(str(result.get(end, ""))) for end in ("from_id", "to_id")]
        ends = ends[::-1] if result.get("direction") == "left" else ends
        both_ways = result.get("direction") == "bi"
        for label in result.get("labels") or [""]:
            yield from checked_relation(file, None, ends, label, losses, is_symmetric=both_ways)


def _marks(
    file: InputFile, text: str, results: list[Any], losses: Losses
) -> Iterator[tuple[str, Mark]]:
    """Each with the id of its region."""
    for result in results:
        if result["type"] != "labels":
            losses[OTHER] += result["type"] != "relation"
            continue
        value = result["value"]
        details = {"comment": " ".join((result.get("meta") or {}).get("text", ()))}
        if str(result.get("origin")).startswith("prediction"):
            details["origin"] = "tagger"
        # Its editor writes a line break in the quoted words as a backslash and an n.
        quoted = value["text"] if "\\n" not in value.get("text", "\\n") else None
        for label in value["labels"]:
            span = value["start"], value["end"], label
            yield str(result.get("id")), checked_mark(file, None, text, span, quoted, **details)


def write(records: Iterable[Annotated], losses: Losses) -> Iterator[str]:
    """For the labelling set-up <Labels name="label" toName="text"> with <Text name="text">."""
    encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
    yield "["
    for number, record in enumerate(records):
        data = {"text": record.text, "document_id": record.document.identifier}
        result = [_result(record.text, *numbered) for numbered in enumerate(record.marks or ())]
        result += _relation_results(record, losses) if record.relations else ()
        task = {"data": data, "annotations": [{"result": result}]}
        yield ("," if number else "") + "\n" + encode(task)
    yield "\n]\n"


def _result(text: str, number: int, mark: Mark) -> dict[str, Any]:
    words = text[mark.start : mark.end]
    return {
        "id": f"s{number}",
        "from_name": "label",
        "to_name": "text",
        "type": "labels",
        "origin": "prediction" if mark.origin in MACHINES else "manual",
        "value": {"start": mark.start, "end": mark.end, "text": words, "labels": [mark.label]},
        **({"meta": {"text": [mark.comment]}} if mark.comment else {}),
    }


def _relation_results(record: Annotated, losses: Losses) -> Iterator[dict[str, Any]]:
    """One arrow between two regions carries all their labels."""
    numbers, arrows = record.span_numbers(), dict[tuple[int, int, bool], list[str]]()
    for head, tail, label, is_symmetric in between_spans(record.relations, losses):
        arrows.setdefault((numbers[head], numbers[tail], is_symmetric), []).append(label)
    for (first, second, is_symmetric), labels in arrows.items():
        yield {
            "type": "relation",
            "from_id": f"s{first}",
            "to_id": f"s{second}",
            "direction": "bi" if is_symmetric else "right",
            "labels": labels,
        }
