"""Annotated files into a gold set. Their texts also become a corpus of the set's name."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.utils.translation import gettext, gettext_noop

from curation.gold import imported_ratings, label_maps, labels, marked, versions
from curation.gold.import_files import Options, dated, doubts, prepared
from curation.models import GoldSet
from kg import database, importing, jobs
from kg.annotated.records import Annotated, Losses
from kg.errors import UserError
from kg.graph import store
from kg.importing import batches, corpora
from kg.models import Document, Job, Source
from kg.readers import reports
from kg.readers.texts import Text
from termloom.accounts.models import User

UNNAMED_RATER = "imported"


def create_import(
    name: str, files: Sequence[str], author: User | None = None, **options: Any
) -> Job:
    name = importing.checked_name(name)
    title = f"Import gold set {name}"
    return jobs.create("import", title, import_gold, author, name=name, files=files, **options)


def sample(files: list[str], name: str, table: str = "", **options: Any) -> Iterator[Sequence[str]]:
    """Without the spans themselves, since anyone may read a job's result."""
    yield "Id", "Annotator", "Spans", "Labels", "Text"
    for record in prepared(files, Options(**options), Counter()):
        marks = record.marks or ()
        names = ", ".join(sorted(record.labels()))
        yield record.document.identifier, record.rater, str(len(marks)), names, record.text


def import_gold(
    reporter: jobs.Reporter, name: str, files: list[str], table: str = "", **options: Any
) -> dict[str, Any]:
    """`options` are the fields of `Options`."""
    reporter.step(gettext_noop("Reading"))
    losses: Losses = Counter()
    # Only a command line says in which order files come.
    in_order = reporter.job.author is None and all(Path(file).is_file() for file in files)
    with reports.collecting() as report:
        records = prepared(files, Options(**options), losses)
    records = dated(records, table, len(files) if in_order else 1) if table else records
    is_finished_gold, notes = not any(record.rater for record in records), doubts(records)
    records = [record._replace(rater=record.rater or UNNAMED_RATER) for record in records]
    records = _spelled_as_in(name, records, losses)
    with batches.hidden_import(reporter, Source.Kind.CORPUS, name) as batch:
        texts, ids = _matched(records, name), list[int]()
        for text, record in zip(texts, records, strict=True) if table else ():
            if text.identifier != record.document.identifier:
                raise UserError(
                    gettext(
                        "The set has %(new)s as %(old)s already. "
                        "Delete the set first, or import under another name."
                    )
                    % {"new": record.document.identifier, "old": text.identifier}
                )
        for chunk in database.chunks(texts, corpora.DOCUMENTS_PER_BATCH):
            ids += corpora.add_to_corpus(batch, chunk)
            reporter.progress(len(ids), len(texts))
        documents, source = Document.objects.in_bulk(ids), ", ".join(Path(f).name for f in files)
        with store.graph_lock():
            gold_set = imported_ratings.fitted_set(name, records)
            placed = [(documents[pk], record) for pk, record in zip(ids, records, strict=True)]
            changed = imported_ratings.store_ratings(
                gold_set, placed, source[:200], is_finished_gold, losses
            )
            batches.show(batch)
    result = {
        "documents": len(documents),
        **marked.counts(records),
        "without_spans": sum(record.marks == [] for record in records),
        "annotators": sorted({record.rater for record in records if record.marks is not None}),
        "added_or_changed": changed,
        "left_out": dict(+losses),
        "notes": notes,
        "gold_set": gold_set.pk,
    } | batches.told(report)
    if is_finished_gold and not notes and marked.adjudicated(gold_set):
        result["frozen_version"] = versions.freeze(None, gold_set).number
    return result


def _spelled_as_in(name: str, records: list[Annotated], losses: Losses) -> list[Annotated]:
    known = GoldSet.objects.filter(name=name).first() or GoldSet()
    found = {label for record in records for label in record.labels()}
    of_spans, of_relations = (
        {label: labels.label_named(own, label) or label for label in found}
        for own in (known.labels, known.relation_labels)
    )
    return [label_maps.apply(record, of_spans, losses, of_relations) for record in records]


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
