"""CoNLL: a token and its tag a line. Reads BIO, BIOES, BMES and BILOU; writes BIO."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from kg.annotated.records import Annotated, Losses, checked_mark, one_word_label, without_overlaps
from kg.readers.files import InputFile
from kg.readers.texts import checked_text
from kg.text.keys import HAN, language_of
from kg.text.spans import Span

DOCUMENT_MARK = "-DOCSTART-"
TAG = re.compile(r"O|([BIESMLU])(?:[-_](.+))?")
UNNAMED_LABEL = "entity"
_HAN = re.compile(f"[{HAN}]")

Sentence = list[tuple[str, str, int]]  # token, tag, line number


def _sentences(file: InputFile) -> Iterator[Sentence | str]:
    """Sentences and, where a document starts, its id or ''."""
    sentence: Sentence = []
    for number, line in file.lines():
        line = line.rstrip("\r\n \t")
        if not line.strip() or line.startswith(DOCUMENT_MARK):
            if sentence:
                yield sentence
            sentence = []
            if line.strip():
                yield "".join(re.findall(r"\((.+)\)", line))
            continue
        if re.match(r"# \S+( \S+)? = ", line):
            continue
        token, *columns = line.split("\t") if "\t" in line else re.split(" +", line)
        if columns and TAG.fullmatch(tag := columns[-1].strip()):
            sentence.append((token or " ", tag, number))
        elif not line.startswith("# "):
            raise file.error(number, "expected a token and then a tag such as O, B-gene or I-gene")
    if sentence:
        yield sentence


def read(file: InputFile, losses: Losses, first_sentence: str = "") -> Iterator[Annotated]:
    """A document starts at -DOCSTART-, and at each sentence that reads `first_sentence`."""
    documents: list[tuple[str, list[Sentence]]] = [("", [])]
    opening = "".join(first_sentence.split())
    for found in _sentences(file):
        if isinstance(found, str):
            documents.append((found, []))
            continue
        if documents[-1][1] and opening and "".join(row[0].strip() for row in found) == opening:
            documents.append(("", []))
        documents[-1][1].append(found)
    for number, (identifier, sentences) in enumerate((d for d in documents if d[1]), 1):
        yield _document(file, identifier or f"{file.plain_path.stem}-{number}", sentences)


def _document(file: InputFile, identifier: str, sentences: list[Sentence]) -> Annotated:
    # By character, Latin names are spelled out too. A number may still be one token.
    words = [row[0] for sentence in sentences for row in sentence if not row[0].isdigit()]
    by_character = sum(len(word) > 1 for word in words) <= 0.02 * len(words)
    pieces: list[str] = []
    spans: list[tuple[Span, int]] = []
    position = 0
    for sentence in sentences:
        open_label, previous = None, ""
        for token, tag, line in sentence:
            joined = by_character or _HAN.search(previous[-1:] + token[0])
            gap = "\n" * bool(pieces) if not previous else "" if joined else " "
            start, position = position + len(gap), position + len(gap + token)
            pieces.append(gap + token)
            role, label = tag[0], tag[2:] or UNNAMED_LABEL
            if role in "IMEL" and label == open_label:
                spans[-1] = spans[-1][0]._replace(end=position), line
            elif role != "O":
                spans.append((Span(start, position, label), line))
            open_label, previous = label if role in "BIM" else None, token
    document = checked_text(file, sentences[0][0][2], identifier, "", "".join(pieces))
    marks = [checked_mark(file, line, document.text, span) for span, line in spans]
    return Annotated(document, marks, is_tokenised=True)


def _tokens(record: Annotated, sentence: Span, pattern: str, cuts: Sequence[int]) -> Iterator[Span]:
    """Tokens are also cut wherever a span starts or ends, so that no boundary moves."""
    for match in re.compile(pattern).finditer(record.text, sentence.start, sentence.end):
        start, end = match.span()
        inside = cuts[bisect_right(cuts, start) : bisect_right(cuts, end - 1)]
        yield from (Span(*ends) for ends in pairwise([start, *inside, end]))


def write(record: Annotated, losses: Losses) -> str:
    marks = without_overlaps(record.marks or (), losses)
    labels = [one_word_label(mark.label, losses) for mark in marks]
    starts, cuts = [mark.start for mark in marks], sorted({x for m in marks for x in m[:2]})
    pattern = rf"[{HAN}]|[^\s{HAN}]+" if record.is_tokenised else rf"[^\W{HAN}]+|\S"
    if language_of(record.text) == "zh":
        pattern = r"\S"
        losses["spaces in Chinese text"] += len(re.findall(r"[^\S\r\n]", record.text))
    lines, begun = [f"{DOCUMENT_MARK}\tO"], set()
    for sentence in record.sentences():
        for place, (start, end, _) in enumerate(_tokens(record, sentence, pattern, cuts)):
            index, tag = bisect_right(starts, start) - 1, "O"
            if index >= 0 and start < marks[index].end:
                tag = f"{'I' if index in begun else 'B'}-{labels[index]}"
                begun.add(index)
            # A sentence never ends inside a span.
            if place == 0 and not tag.startswith("I"):
                lines.append("")
            lines.append(f"{record.text[start:end]}\t{tag}")
    losses["spans of white space alone"] += len(marks) - len(begun)
    return "\n".join(lines) + "\n\n"
