"""PubTator: a title line, an abstract line, and a tabbed line for each span and relation."""

import re
from collections.abc import Iterator

from kg.annotated.records import Annotated, Losses, checked_mark, checked_relation
from kg.annotated.relations import Relation, in_order
from kg.readers.corpora.pubtator import pubtator_records
from kg.readers.files import InputFile

NO_CONCEPT = ("-1", "-")


def read(file: InputFile, losses: Losses) -> Iterator[Annotated]:
    for document, rows in pubtator_records(file):
        marks, relations = [], list[Relation]()
        for line, (identifier, start, *cells) in rows:
            if identifier != document.identifier:
                raise file.error(line, f"an annotation of {identifier} follows another's text")
            if not start.isdecimal():
                relations += checked_relation(file, line, cells[:2], start, losses)
                losses["notes on relations"] += any(cells[2:])
                continue
            if len(cells) < 3:
                raise file.error(line, "expected id, start, end, text and label between tabs")
            end, quoted, label, concept, *_ = *cells, ""
            concept = "" if concept in NO_CONCEPT else concept
            span = start, end, label
            marks.append(checked_mark(file, line, document.text, span, quoted, concept=concept))
        yield Annotated(document, marks, relations=tuple(relations))


def write(record: Annotated, losses: Losses) -> str:
    text, breaks = re.subn(r"[\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]", " ", record.text)
    losses["line breaks and tabs, written as spaces"] += breaks
    name = re.sub(r"[\s|]", "_", record.document.identifier)
    # Offsets count a space after the title, so a text without one is cut where it has a space.
    ends = () if record.document.title_length else record.sentences()
    cuts = (s.end for s in ends if s.end and text[s.end : s.end + 1] == " " and text[s.end + 1 :])
    cut = record.document.title_length or next(cuts, len(text))
    lines = [f"{name}|t|{text[:cut]}", f"{name}|a|{text[cut + 1 :]}"]
    for start, end, label, _, concept, _ in record.marks or ():
        lines.append(f"{name}\t{start}\t{end}\t{text[start:end]}\t{label}\t{concept or -1}")
    for head, tail, label, _ in in_order(_between_concepts(record, losses)):
        # A number in the second column would read as the start of a span.
        lines.append(f"{name}\t{'_' * label.isdecimal()}{label}\t{head}\t{tail}")
        losses["relations whose label is a number, and got a _"] += label.isdecimal()
    return "\n".join(lines) + "\n\n"


def _between_concepts(record: Annotated, losses: Losses) -> Iterator[Relation]:
    concepts = {mark.span: mark.concept for mark in record.marks or ()}
    for relation in record.relations:
        if not relation.spans:
            yield relation
        elif all(ends := [concepts[span] for span in relation.spans]):
            losses["relations between spans, written between their concepts"] += 1
            yield relation._replace(head=ends[0], tail=ends[1])
        else:
            losses["relations between spans that have no concept"] += 1
