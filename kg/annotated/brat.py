"""brat standoff: NAME.txt holds the text and NAME.ann the spans and relations."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import combinations

from kg.annotated.records import (
    DISCONTINUOUS,
    OTHER,
    Annotated,
    Losses,
    checked_mark,
    checked_relation,
    one_word_label,
)
from kg.annotated.relations import Relation, between_spans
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
        record, passed_over = _record(file, content, document)
    except BadFile:
        # Git on Windows rewrites the line ends of the text and leaves the offsets as they were.
        record, passed_over = _record(file, content, unix)
    losses.update(passed_over)
    return record


def _record(file: InputFile, content: str, document: Text) -> tuple[Annotated, Losses]:
    text, links = document.text, list[tuple[int, str, list[str]]]()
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
        elif name[0] in "R*" and fields:
            links.append((number, name, fields))
        else:
            losses[OTHER] += 1
    for name, detail in details:
        if name in marks:
            marks[name] = marks[name]._replace(**detail)  # type: ignore[arg-type]
    relations = tuple(each for link in links for each in _relations(file, *link, marks, losses))
    return Annotated(document, list(marks.values()), relations=relations), losses


def _relations(
    file: InputFile, line: int, name: str, fields: list[str], marks: dict[str, Mark], losses: Losses
) -> Iterator[Relation]:
    """A line that starts with * makes all its spans equivalent."""
    label, *arguments = fields
    if arguments and arguments[0].startswith("Arg2:"):
        arguments.reverse()
    ends = [marks.get(argument.rpartition(":")[2]) for argument in arguments]
    for pair in combinations(ends, 2) if name == "*" else [ends]:
        yield from checked_relation(file, line, pair, label, losses, is_symmetric=name == "*")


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
    numbers = record.span_numbers()
    for number, (head, tail, label, _) in enumerate(between_spans(record.relations, losses), 1):
        arguments = f"Arg1:T{numbers[head] + 1} Arg2:T{numbers[tail] + 1}"
        lines.append(f"R{number}\t{one_word_label(label, losses, 'relations')} {arguments}")
    return "".join(f"{line}\n" for line in lines)


def configuration(labels: Collection[str], relations: Collection[tuple[str, bool]]) -> str:
    """annotation.conf, given the spans' labels and the relations' with their symmetry."""
    entities = sorted(label.replace(" ", "_") for label in labels)
    rules = [
        f"{label.replace(' ', '_')}\tArg1:<ENTITY>, Arg2:<ENTITY>"
        + ", <REL-TYPE>:symmetric" * is_symmetric
        for label, is_symmetric in sorted(relations)
    ]
    return "\n".join(
        ["[entities]", *entities, "[relations]", *rules, "[events]", "[attributes]", ""]
    )
