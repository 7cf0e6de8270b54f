"""Imports: written in hidden batches, shown by one update, swept if they fail."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.utils.translation import gettext_noop

from kg import database, jobs
from kg.errors import UserError
from kg.models import (
    CorpusDocument,
    Document,
    Import,
    ImportedTriple,
    RelationType,
    Source,
    VocabularyEntry,
)
from kg.readers import reports


@contextmanager
def hidden_import(reporter: jobs.Reporter, kind: Source.Kind, name: str) -> Iterator[Import]:
    reporter.step(gettext_noop("Waiting for another import"))
    with jobs.lock("import"):
        reporter.step(gettext_noop("Reading"))
        _sweep()
        source, _ = Source.objects.get_or_create(kind=kind, name=name)
        if source.withdrawn:
            raise UserError(f"{name} is withdrawn. Put it back first, or choose another name.")
        batch = Import.objects.create(source=source, job=reporter.job)
        try:
            yield batch
            show(batch)
        finally:
            _sweep()


def show(batch: Import) -> None:
    if batch.added or batch.removed:
        batch.finished = True
        batch.save()


def _sweep() -> None:
    for batch in Import.objects.filter(finished=False):
        CorpusDocument.objects.filter(removed_by=batch).update(removed_by=None)
        database.delete_in_batches(CorpusDocument.objects.filter(added_by=batch))
        database.delete_in_batches(Document.objects.filter(first_import=batch))
        database.delete_in_batches(VocabularyEntry.objects.filter(added_by=batch))
        database.delete_in_batches(ImportedTriple.objects.filter(added_by=batch))
        database.delete_in_batches(RelationType.objects.filter(added_by=batch))
        batch.delete()
    Source.objects.filter(imports=None).delete()


def nothing_in(files: Sequence[str], what: str) -> UserError:
    return UserError(f"{', '.join(Path(file).name for file in files[:5])}: no {what} found")


def told(report: reports.Report) -> dict[str, Any]:
    return {"skipped": dict(report.skipped)} if report.skipped else {}
