"""YEDDA: spans inside the text, as [@words#label*], and its suggestions as [$words#label*]."""

import re
from collections.abc import Iterator

from kg.annotated.records import SUGGESTIONS, Annotated, Losses, checked_mark, without_overlaps
from kg.readers.files import InputFile
from kg.readers.texts import MAX_DOCUMENT_LENGTH, checked_text

_MARKUP = re.compile(r"\[([@$])|#([^#\n]+?)\*\]")


def read(file: InputFile, losses: Losses) -> Iterator[Annotated]:
    # The text has no offsets to keep, and raters on two systems must get the same one.
    content = file.text(2 * MAX_DOCUMENT_LENGTH).replace("\r\n", "\n").rstrip("\n")
    opened: list[tuple[str, int, int]] = []
    spans, removed, counted, line = [], 0, 0, 1
    for match in _MARKUP.finditer(content):
        line, counted = line + content.count("\n", counted, match.start()), match.start()
        if match[1]:
            opened.append((match[1], match.start() - removed, line))
        elif not opened:
            raise file.error(line, f"'{match[0]}' closes a span that no '[@' opened")
        elif (opening := opened.pop())[0] == "$":
            losses[SUGGESTIONS] += 1
        else:
            spans.append((line, (opening[1], match.start() - removed, match[2])))
        removed += len(match[0])
    if opened:
        raise file.error(opened[-1][2], "a span is opened and never closed with '#label*]'")
    name = file.plain_path.stem.removesuffix(".txt")
    document = checked_text(file, None, name, "", _MARKUP.sub("", content))
    yield Annotated(document, [checked_mark(file, n, document.text, span) for n, span in spans])


def write(record: Annotated, losses: Losses) -> str:
    # A space breaks what would read as markup. Spans are inside the text, so none moves off.
    insertions: list[tuple[int, int, int, str]] = []
    for match in re.finditer(r"\[(?=[@$])|\*(?=\])", record.text):
        losses["places where the text looked like markup and got a space"] += 1
        insertions.append((match.end(), 1, 0, " "))
    for order, mark in enumerate(without_overlaps(record.marks or (), losses, nesting=True)):
        label = mark.label.replace("#", "_")
        losses["spans whose label has _ for its #"] += label != mark.label
        insertions += [(mark.start, 2, order, "[@"), (mark.end, 0, -order, f"#{label}*]")]
    pieces, position = [], 0
    for place, *_, markup in sorted(insertions):
        pieces += [record.text[position:place], markup]
        position = place
    return "".join(pieces) + record.text[position:] + "\n"
