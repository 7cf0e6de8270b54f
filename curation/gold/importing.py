"""Annotated files into a gold set. Their texts also become a corpus of the set's name."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from curation.gold import imported_ratings, label_maps, labels, marked, versions
from curation.models import GoldSet
from kg import database, importing, jobs
from kg.annotated.reading import read_annotated
from kg.annotated.records import Annotated, Losses
from kg.errors import UserError
from kg.graph import store
from kg.models import Document, Job, Source
from kg.readers.corpora import Text
from kg.readers.document_tables import read_document_table
from kg.readers.files import is_text
from kg.text.keys import tidy
from termloom.accounts.models import User

UNNAMED_RATER = "imported"
MAX_RATER_LENGTH = 150


def create_import(
    name: str, files: Sequence[str], author: User | None = None, **options: Any
) -> Job:
    name = importing.checked_name(name)
    title = f"Import gold set {name}"
    return jobs.create("import", title, import_gold, author, name=name, files=files, **options)


def import_gold(
    reporter: jobs.Reporter,
    name: str,
    files: list[str],
    file_format: str = "",
    annotator: str = "",
    first_sentence: str = "",
    table: str = "",
    mapping: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    reporter.step("Reading")
    losses: Losses = Counter()
    records = read_annotated(files, losses, file_format, first_sentence)
    losses["documents without text"] = sum(not record.text.strip() for record in records)
    if not (records := [record for record in records if record.text.strip()]):
        raise importing.nothing_in(files, "documents")
    is_finished_gold = not annotator and not any(record.rater for record in records)
    records = _relabelled(_named(_dated(records, table), annotator), name, mapping or {}, losses)
    with importing.hidden_import(reporter, Source.Kind.CORPUS, name) as batch:
        texts, ids = _matched(records, name), list[int]()
        for chunk in database.chunks(texts, importing.DOCUMENTS_PER_BATCH):
            ids += importing.add_to_corpus(batch, chunk)
            reporter.progress(len(ids), len(texts))
        documents, source = Document.objects.in_bulk(ids), ", ".join(Path(f).name for f in files)
        with store.graph_lock():
            gold_set = imported_ratings.fitted_set(name, records)
            placed = [(documents[pk], record) for pk, record in zip(ids, records, strict=True)]
            changed = imported_ratings.store_ratings(gold_set, placed, source[:200], losses)
            importing.show(batch)
    result = {
        "documents": len(documents),
        "spans": sum(len(record.marks or ()) for record in records),
        "annotators": sorted({record.rater for record in records if record.marks is not None}),
        "added_or_changed": changed,
        "left_out": dict(+losses),
        "gold_set": gold_set.pk,
    }
    if is_finished_gold and marked.adjudicated(gold_set):
        result["frozen_version"] = versions.freeze(None, gold_set).number
    return result


def _dated(records: list[Annotated], table: str) -> list[Annotated]:
    if not table:
        return records
    rows = read_document_table(table)
    if len(rows) != len(records):
        raise UserError(
            f"{Path(table).name} lists {len(rows)} documents, and the files hold {len(records)}."
        )
    return [
        record._replace(document=replace(record.document, identifier=identifier), date=date)
        for record, (identifier, date) in zip(records, rows, strict=True)
    ]


def _named(records: list[Annotated], annotator: str) -> list[Annotated]:
    found = sorted({record.rater for record in records} - {""})
    if annotator and len(found) > 1:
        raise UserError(f"The files hold the work of {', '.join(found)}, so name no annotator.")
    for name in [annotator, *found]:
        if len(name) > MAX_RATER_LENGTH or not is_text(name):
            raise UserError(
                f"An annotator's name is text of at most {MAX_RATER_LENGTH} characters."
            )
    # No spaces, as in a user's name, so that nobody can pass for a machine.
    return [
        record._replace(rater=tidy(annotator or record.rater).replace(" ", "_") or UNNAMED_RATER)
        for record in records
    ]


def _relabelled(
    records: list[Annotated], name: str, mapping: Mapping[str, str], losses: Losses
) -> list[Annotated]:
    found = {mark.label for record in records for mark in record.marks or ()}
    label_maps.check(mapping, found)
    known = GoldSet.objects.filter(name=name).values_list("labels", flat=True).first() or []
    wanted = {label: mapping.get(label, label) for label in found}
    final = {old: labels.label_named(known, new) or new for old, new in wanted.items()}
    return [label_maps.apply(record, final, losses) for record in records]


def _matched(records: list[Annotated], name: str) -> list[Text]:
    """Raters' files name one text differently, so a text that the set has is that document."""
    known: dict[str, list[Text]] = defaultdict(list)
    stored = Document.objects.filter(golddocument__gold_set__name=name).order_by("pk")
    for row in stored.values_list("identifier", "text", "title_length"):
        known[row[1]].append(Text(*row))
    used: dict[tuple[str, str], list[Text]] = defaultdict(list)
    texts = []
    for record in records:
        text, own = record.document, used[record.rater, record.text]
        free = [each for each in known[record.text] if each not in own]
        if free:
            text = next((each for each in free if each.identifier == text.identifier), free[0])
        else:
            # A file may hold one text twice, and with different marks.
            if any(each.identifier == text.identifier for each in own):
                text = replace(text, identifier=f"{text.identifier:.240}-{len(own) + 1}")
            known[record.text].append(text)
        own.append(text)
        texts.append(text)
    return texts
