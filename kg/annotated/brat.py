"""brat standoff: NAME.txt holds the text and NAME.ann the spans."""

import re
from collections import Counter

from kg.annotated.records import (
    DISCONTINUOUS,
    OTHER,
    RELATIONS,
    Annotated,
    Losses,
    checked_mark,
    one_word_label,
)
from kg.errors import BadFile
from kg.readers.files import InputFile
from kg.readers.texts import Text
from kg.text.keys import tidy
from kg.text.spans import Mark

LINE = re.compile(r"(?:[TREAMN#]\d+|\*)\t")
_SPAN = re.compile(r"(\S+) (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)")


def read(file: InputFile, content: str, document: Text, losses: Losses) -> Annotated:
    """`content` is the .ann file's."""
    unix = Text(document.identifier, document.text.replace("\r\n", "\n"))
    try:
        marks, passed_over = _marks(file, content, document.text)
    except BadFile:
        # Git on Windows rewrites the line ends of the text and leaves the offsets as they were.
        document, (marks, passed_over) = unix, _marks(file, content, unix.text)
    losses.update(passed_over)
    return Annotated(document, marks)


def _marks(file: InputFile, content: str, text: str) -> tuple[list[Mark], Losses]:
    marks: dict[str, Mark] = {}
    details: list[tuple[str, dict[str, str]]] = []
    losses: Losses = Counter()
    for number, line in enumerate(re.split(r"\r?\n", content), 1):
        if not line.strip():
            continue
        name, body, quoted = [*line.split("\t", 2), "", ""][:3]
        span, fields = _SPAN.fullmatch(body), body.split()
        if not LINE.match(line) or (name[0] == "T" and not span):
            raise file.error(number, "expected a line such as: T1<TAB>gene 0 5<TAB>BRCA1")
        if span and name[0] == "T":
            ends = list(map(int, re.split("[ ;]", span[2])))
            if any(text[a:b].strip() for a, b in zip(ends[1::2], ends[2::2], strict=False)):
                losses[DISCONTINUOUS] += 1
            else:
                place = ends[0], ends[-1], span[1]
                marks[name] = checked_mark(file, number, text, place, quoted or None)
        elif name[0] == "#" and len(fields) == 2:
            details.append((fields[1], {"comment": quoted}))
        elif name[0] == "N" and len(fields) == 3:
            details.append((fields[1], {"concept": fields[2]}))
        else:
            losses[RELATIONS if name[0] in "R*" else OTHER] += 1
    for name, detail in details:
        if name in marks:
            marks[name] = marks[name]._replace(**detail)  # type: ignore[arg-type]
    return list(marks.values()), losses


def write(record: Annotated, losses: Losses) -> str:
    """The .ann file. A span that crosses a line end is written in pieces, as brat requires."""
    lines = []
    for number, mark in enumerate(record.marks or (), 1):
        pieces = list(re.compile(r"[^\r\n]+").finditer(record.text, mark.start, mark.end))
        ends = ";".join(f"{piece.start()} {piece.end()}" for piece in pieces)
        words = " ".join(piece[0] for piece in pieces)
        lines.append(f"T{number}\t{one_word_label(mark.label, losses)} {ends}\t{words}")
        if re.fullmatch(r"\S+:\S+", mark.concept):
            lines.append(f"N{number}\tReference T{number} {mark.concept}\t{words}")
        elif mark.concept:
            losses["concept ids without a prefix"] += 1
        if mark.comment:
            lines.append(f"#{number}\tAnnotatorNotes T{number}\t{tidy(mark.comment)}")
    return "".join(f"{line}\n" for line in lines)
