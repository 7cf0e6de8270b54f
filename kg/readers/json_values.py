"""The objects of a JSON file that is read whole."""

import json
import re
from collections.abc import Iterator
from typing import Any

from kg.readers.files import InputFile

_SPACE = re.compile(r"\s*")


def is_json(file: InputFile) -> bool:
    return file.suffix in (".jsonl", ".ndjson", ".json") or file.head.startswith('{"')


def _number(written: str) -> float:
    """pandas writes whole numbers, such as offsets, as 13.0."""
    return int(value) if (value := float(written)).is_integer() else value


def json_objects(file: InputFile) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its first line, whether they come a line each, indented or in an array."""
    content, decoder, position, counted, line = (
        file.text(),
        json.JSONDecoder(parse_float=_number),
        0,
        0,
        1,
    )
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
