"""An import's files as records, with the raters, labels, ids and dates that its options give."""

from collections import Counter, defaultdict, deque
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from django.utils.translation import gettext

from curation.gold import label_maps
from kg.annotated.raters import with_raters
from kg.annotated.reading import read_annotated
from kg.annotated.records import Annotated, Losses
from kg.errors import UserError
from kg.importing.batches import nothing_in
from kg.readers.document_tables import read_document_table
from kg.readers.files import is_text
from kg.text.keys import tidy

MAX_RATER_LENGTH = 150


@dataclass
class Options:
    file_format: str = ""
    annotator: str = ""
    layout: str = ""
    first_sentence: str = ""
    empty_is_unfinished: bool = False
    as_suggestions: bool = False
    mapping: Mapping[str, str] = field(default_factory=dict)


def prepared(files: list[str], options: Options, losses: Losses) -> list[Annotated]:
    if options.annotator and options.as_suggestions:
        raise UserError(gettext("Suggestions are nobody's work, so name no annotator."))
    records = read_annotated(
        files, losses, options.file_format, options.first_sentence, options.as_suggestions
    )
    losses["documents without text"] = sum(not record.text.strip() for record in records)
    if not (records := [record for record in records if record.text.strip()]):
        raise nothing_in(files, "documents")
    if not (options.annotator or options.as_suggestions):
        records = with_raters(records, options.layout)
    if options.empty_is_unfinished:
        records = [record._replace(marks=record.marks or None) for record in records]
    label_maps.check(options.mapping, labels_in(records))
    return [
        label_maps.apply(r, options.mapping, losses) for r in _named(records, options.annotator)
    ]


def labels_in(records: list[Annotated]) -> set[str]:
    """Of spans and of relations."""
    of_spans = {mark.label for record in records for mark in record.marks or ()}
    return of_spans | {relation.label for record in records for relation in record.relations}


def _named(records: list[Annotated], annotator: str) -> list[Annotated]:
    found = sorted({record.rater for record in records} - {""})
    if annotator and len(found) > 1:
        raise UserError(
            gettext("The files hold the work of %(raters)s, so name no annotator.")
            % {"raters": ", ".join(found)}
        )
    for name in [annotator, *found]:
        if len(name) > MAX_RATER_LENGTH or not is_text(name):
            raise UserError(
                gettext("An annotator's name is text of at most %(most)s characters.")
                % {"most": MAX_RATER_LENGTH}
            )
    # No spaces, as in a user's name, so that nobody can pass for a machine.
    names = {name: tidy(annotator or name).replace(" ", "_") for name in ["", *found]}
    return [r if names[r.rater] == r.rater else r._replace(rater=names[r.rater]) for r in records]


def dated(records: list[Annotated], table: str, ordered_files: int) -> list[Annotated]:
    """The table needs a column of file names unless the files' order is the user's own."""
    rows, name = read_document_table(table), Path(table).name
    if len(rows) != len(records):
        raise UserError(
            gettext("%(table)s lists %(listed)s documents, and the files hold %(found)s.")
            % {"table": name, "listed": len(rows), "found": len(records)}
        )
    by_file = any(row.file for row in rows)
    if not by_file and len({record.file for record in records}) > ordered_files:
        raise UserError(
            gettext("The files could come in any order. Give %(table)s a column 'file'.")
            % {"table": name}
        )
    waiting: dict[str, deque] = defaultdict(deque)
    for row in rows:
        waiting[Path(row.file).name].append(row)
    found = []
    for record in records:
        if not (own := waiting[file := record.file.name if by_file and record.file else ""]):
            raise UserError(
                gettext("%(table)s lists too few documents for %(file)s.")
                % {"table": name, "file": file}
            )
        row = own.popleft()
        document = replace(record.document, identifier=row.identifier)
        found.append(record._replace(document=document, date=row.date))
    return found


def doubts(records: list[Annotated]) -> list[str]:
    """Reasons to look at an import before it is frozen."""
    copies, versions = Counter(record.text for record in records), defaultdict(set)
    for record in records:
        if record.marks is not None and copies[record.text] > 1:
            versions[record.rater, record.text].add(tuple(mark.span for mark in record.marks))
    if conflicts := sum(len(found) > 1 for found in versions.values()):
        return [
            f"Texts that come twice with different spans: {conflicts}. Each copy is a document. "
            "If they are different raters' work, delete the set and import it with --raters."
        ]
    return []
