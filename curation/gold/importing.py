"""Annotated files into a gold set. Their texts also become a corpus of the set's name."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.utils.translation import gettext, gettext_noop

from curation.gold import imported_labels, label_maps, labels, marked, sets, versions
from curation.gold.import_files import Options, dated, doubts, labels_in, prepared
from curation.gold.imported_ratings import as_ratings, store_ratings
from curation.gold.imported_suggestions import as_suggestions, store_suggestions
from curation.models import GoldSet
from kg import importing, jobs
from kg.annotated.records import Annotated, Losses
from kg.errors import UserError
from kg.graph import store
from kg.importing import batches, corpora
from kg.models import Document, Job, Source
from kg.readers import reports
from kg.readers.document_tables import parse_date
from kg.readers.texts import Text
from kg.text.spans import Span
from termloom.accounts.models import User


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
    chosen = Options(**options)
    # Only a command line says in which order files come.
    in_order = reporter.job.author is None and all(Path(file).is_file() for file in files)
    with reports.collecting() as report:
        records = prepared(files, chosen, losses)
    records = dated(records, table, len(files) if in_order else 1) if table else records
    is_work = not chosen.as_suggestions
    is_finished_gold = is_work and not any(record.rater for record in records)
    notes = doubts(records) if is_work else []
    records = _spelled_as_in(name, records, losses)
    records = as_ratings(records) if is_work else as_suggestions(records, losses)
    with batches.hidden_import(reporter, Source.Kind.CORPUS, name) as batch:
        texts, ids = _matched(records, name), list[int]()
        if table:
            _check_ids(texts, records)
        for chunk in corpora.in_batches(texts):
            ids += corpora.add_to_corpus(batch, chunk)
            reporter.progress(len(ids), len(texts))
        placed = list(zip(ids, records, strict=True))
        new = _as_documents(placed, ", ".join(Path(f).name for f in files), is_finished_gold)
        found = imported_labels.found_in(records, is_work)
        with store.graph_lock():  # Curators wait meanwhile, so what could be done before is done.
            gold_set = imported_labels.fitted_set(name, found)
            _list_documents(gold_set, new)
            if is_work:
                changed = store_ratings(gold_set, placed, losses)
            else:
                changed = store_suggestions(gold_set, placed, reporter.job, losses)
            batches.show(batch)
    raters = {record.rater for record in records if is_work and record.marks is not None}
    result = {
        "documents": len(new),
        **marked.counts(records),
        "without_spans": sum(record.marks == [] for record in records),
        "annotators": sorted(raters),
        "added_or_changed": changed,
        "left_out": dict(+losses),
        "notes": notes,
        "gold_set": gold_set.pk,
    } | batches.told(report)
    if is_finished_gold and not notes and marked.adjudicated(gold_set):
        result["frozen_version"] = versions.freeze(None, gold_set).number
    return result


def _spelled_as_in(name: str, records: list[Annotated], losses: Losses) -> list[Annotated]:
    known, found = GoldSet.objects.filter(name=name).first() or GoldSet(), labels_in(records)
    of_spans, of_relations = (
        {old: new for old in found if (new := labels.label_named(own, old)) and new != old}
        for own in (known.labels, known.relation_labels)
    )
    if not (of_spans or of_relations):
        return records
    return [label_maps.apply(record, of_spans, losses, of_relations) for record in records]


def _check_ids(texts: list[Text], records: list[Annotated]) -> None:
    for text, record in zip(texts, records, strict=True):
        if text.identifier != record.document.identifier:
            raise UserError(
                gettext(
                    "The set has %(new)s as %(old)s already. "
                    "Delete the set first, or import under another name."
                )
                % {"new": record.document.identifier, "old": text.identifier}
            )


def _as_documents(
    placed: list[tuple[int, Annotated]], source: str, is_finished_gold: bool
) -> list[sets.NewDocument]:
    """Each document once, and whole."""
    dates = {written: parse_date(written) for written in {record.date for _, record in placed}}
    return [
        sets.NewDocument(
            pk,
            [Span(0, len(record.text))],
            source[:200],
            date.isoformat() if (date := dates[record.date]) else None,
            record.is_tokenised,
            is_finished_gold and record.marks is not None,
        )
        for pk, record in dict(placed).items()
    ]


def _list_documents(gold_set: GoldSet, documents: list[sets.NewDocument]) -> None:
    """One that the set has already takes only the date."""
    listed = sets.listed_documents(gold_set)
    sets.add_documents(gold_set, [each for each in documents if each.document not in listed])
    for each in documents:
        if each.date and each.document in listed:
            gold_set.documents.filter(document=each.document).update(date=each.date)


def _matched(records: list[Annotated], name: str) -> list[Text]:
    """Raters' files name one text differently, so a text that the set has is that document."""
    known: dict[str, list[Text]] = defaultdict(list)
    stored = Document.objects.filter(golddocument__gold_set__name=name).order_by("pk")
    for row in stored.values_list("identifier", "text", "title_length"):
        known[row[1]].append(Text(*row))
    used: dict[tuple[str, str], list[Text]] = defaultdict(list)
    texts = []
    for record in records:
        text = record.document
        own, copies = used[record.rater, text.text], known[text.text]
        free = [each for each in copies if each not in own]
        if free:
            text = next((each for each in free if each.identifier == text.identifier), free[0])
        else:
            # A file may hold one text twice, and with different marks.
            if any(each.identifier == text.identifier for each in own):
                text = replace(text, identifier=f"{text.identifier:.240}-{len(own) + 1}")
            copies.append(text)
        own.append(text)
        texts.append(text)
    return texts
