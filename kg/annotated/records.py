"""What every format's reader gives and every writer takes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from kg.annotated.relations import End, Relation
from kg.readers.files import InputFile, is_text
from kg.readers.texts import Text
from kg.text.keys import language_of, tidy
from kg.text.sentences import split_sentences
from kg.text.spans import Mark, Span

MAX_LABEL_LENGTH = 100
UNNAMED_RELATION = "related"

# How many of each thing a format could not hold, or a reader passed over.
Losses = Counter[str]

DISCONTINUOUS = "discontinuous spans"
RELATIONS = "relations"
LOOSE_RELATIONS = "relations that do not join two kept spans or two concepts"
SUGGESTIONS = "suggestions that nobody accepted"
OVERLAPPING = "spans that overlap another"
OTHER = "annotations other than spans"


class Annotated(NamedTuple):
    """`marks` is None for a document that nobody has annotated, and empty for 'no entities'."""

    document: Text
    marks: Sequence[Mark] | None
    rater: str = ""
    is_tokenised: bool = False  # a sentence a line; tokens are characters, or lie between spaces
    date: str = ""
    file: PurePosixPath | None = None  # where it was read
    relations: Sequence[Relation] = ()

    @property
    def text(self) -> str:
        return self.document.text

    def labels(self) -> set[str]:
        """Of its spans and of its relations."""
        return {mark.label for mark in self.marks or ()} | {each.label for each in self.relations}

    def span_numbers(self) -> dict[End, int]:
        """Each span's place among the marks, by which files refer to it."""
        return {mark.span: number for number, mark in enumerate(self.marks or ())}

    def sentences(self) -> list[Span]:
        if not self.is_tokenised:
            title_length = self.document.title_length
            return list(split_sentences(self.text, language_of(self.text), title_length))
        found, start = [], 0
        for line in self.text.split("\n"):
            found.append(Span(start, start + len(line)))
            start += len(line) + 1
        return found


def from_utf16(text: str, offset: int) -> int:
    """An offset as Java and JavaScript count it, in code points."""
    return len(text.encode("utf-16-le")[: 2 * offset].decode("utf-16-le", "ignore"))


def _checked_label(file: InputFile, line: int | None, name: object, *details: str) -> str:
    label = tidy(str(name))
    if not 0 < len(label) <= MAX_LABEL_LENGTH or not is_text(label + "".join(details)):
        raise file.error(line, f"a label is plain text of 1 to {MAX_LABEL_LENGTH} characters")
    return label


def checked_relation(
    file: InputFile,
    line: int | None,
    ends: Sequence[Mark | str | None],
    name: object,
    losses: Losses,
    *,
    is_symmetric: bool = False,
) -> Iterator[Relation]:
    """The relation, or a loss. An end is a mark, a concept's id, or None if the file lacks it."""
    label = tidy(str(name or "")) or UNNAMED_RELATION
    match ends:
        case [Mark() as head, Mark() as tail] if head.span != tail.span:
            yield Relation(head.span, tail.span, _checked_label(file, line, label), is_symmetric)
        case [str(first), str(second)] if first.strip() and second.strip():
            label = _checked_label(file, line, label, first, second)
            yield Relation(tidy(first), tidy(second), label, is_symmetric)
        case _:
            losses[LOOSE_RELATIONS] += 1


def checked_mark(
    file: InputFile,
    line: int | None,
    text: str,
    span: Iterable[Any],
    quoted: str | None = None,
    **details: str,
) -> Mark:
    """`span` is (start, end, label) as the file has them, and `quoted` its copy of the words."""
    match list(span):
        case [int() | str() as first, int() | str() as last, str() | int() as name] if (
            f"{first}{last}".isdecimal() and len(f"{first}{last}") < 20 and "" not in (first, last)
        ):
            start, end, label = (
                int(first),
                int(last),
                _checked_label(file, line, name, *details.values()),
            )
        case other:
            raise file.error(line, f"expected a start, an end and a label, not {other!r:.80}")
    if quoted is not None and not _says(text[start:end], quoted):
        # Tools that run in a browser count a rare character as two.
        converted = from_utf16(text, start), from_utf16(text, end)
        if not _says(text[slice(*converted)], quoted):
            raise file.error(
                line, f"the text at {start}-{end} is '{text[start:end]:.60}', not '{quoted:.60}'"
            )
        start, end = converted
    if not start < end <= len(text):
        raise file.error(line, f"the span {start}-{end} is empty or outside its text")
    return Mark(start, end, label, **details)


def _says(found: str, quoted: str) -> bool:
    return found.split() == quoted.split()


def without_overlaps(marks: Iterable[Mark], losses: Losses, *, nesting: bool = False) -> list[Mark]:
    """From the left, the longest of those that overlap; with `nesting`, those inside it too."""
    kept: list[Mark] = []
    open_ends: list[int] = []
    for mark in sorted(marks, key=lambda mark: (mark.start, -mark.end)):
        open_ends = [end for end in open_ends if end > mark.start]
        if open_ends and not (nesting and mark.end <= open_ends[-1]):
            losses[OVERLAPPING] += 1
        else:
            kept.append(mark)
            open_ends.append(mark.end)
    return kept


def one_word_label(label: str, losses: Losses, of: str = "spans") -> str:
    losses[f"{of} whose label has _ for its spaces"] += " " in label
    return label.replace(" ", "_")
