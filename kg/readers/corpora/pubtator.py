"""PubTator's title, abstract and annotation lines."""

import re
from collections.abc import Iterator

from kg.readers.files import InputFile
from kg.readers.texts import Text, checked_text

_PUBTATOR_TEXT = re.compile(r"([^|\t]+)\|([ta])\|(.*)", re.DOTALL)


def pubtator_records(file: InputFile) -> Iterator[tuple[Text, list[tuple[int, list[str]]]]]:
    """Each document with the numbered cells of its annotation and relation lines."""
    start, identifier, parts = 0, "", dict[str, str]()
    rows: list[tuple[int, list[str]]] = []
    for number, line in file.lines():
        if match := _PUBTATOR_TEXT.fullmatch(line.rstrip("\r\n")):
            if match[2] == "t":
                if parts:
                    yield (
                        checked_text(file, start, identifier, parts["t"], parts.get("a", "")),
                        rows,
                    )
                start, identifier, parts, rows = number, match[1].strip(), {}, []
            elif match[1].strip() != identifier or "a" in parts:
                raise file.error(number, f"the abstract of {match[1]} has no title line before it")
            parts[match[2]] = match[3]
        elif "\t" in line.strip():
            rows.append((number, line.strip().split("\t")))
        elif line.strip():
            raise file.error(number, "expected ID|t|title, ID|a|abstract or a tabbed annotation")
    if parts:
        yield checked_text(file, start, identifier, parts["t"], parts.get("a", "")), rows


def read_pubtator(file: InputFile) -> Iterator[Text]:
    return (text for text, _ in pubtator_records(file))
