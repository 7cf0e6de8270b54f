"""Importing a vocabulary's names."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from kg import database, jobs
from kg.importing.batches import hidden_import, nothing_in, told
from kg.models import Import, Source, VocabularyEntry
from kg.readers import reports
from kg.readers.vocabularies import read_vocabulary
from kg.readers.vocabularies.entries import Choices, Entry
from kg.text.keys import MAX_TERM_LENGTH, tidy
from kg.types import editing
from kg.types.scheme import UNTYPED


def _choices(
    file_format: str = "",
    default_type: str = "",
    sources: str = "",
    term_types: str = "",
    all_types: bool = False,
) -> Choices:
    """`sources` and `term_types` are UMLS abbreviations, between commas or spaces."""
    listed = (frozenset(re.findall(r"[^\s,;]+", text.upper())) for text in (sources, term_types))
    return Choices(file_format, tidy(default_type), next(listed), next(listed), all_types)


def sample_vocabulary(files: list[str], name: str, **options: Any) -> Iterator[Sequence[str]]:
    yield "Id", "Term", "Type"
    choices = _choices(**options)
    for code, text, written in read_vocabulary(files, choices):
        yield code, text, written or choices.default_type or UNTYPED


def import_vocabulary(
    reporter: jobs.Reporter, name: str, files: list[str], **options: Any
) -> dict[str, Any]:
    spellings, used, counts, choices = (
        editing.spellings(),
        set(),
        Counter[str](),
        _choices(**options),
    )

    def entries() -> Iterator[Entry]:
        for code, text, written in read_vocabulary(files, choices):
            if len(text) > MAX_TERM_LENGTH:
                counts["too long"] += 1
                continue
            counts["read"] += 1
            written = written or choices.default_type or UNTYPED
            used.add(type_name := spellings.setdefault(written.casefold(), written))
            yield Entry(code, text, type_name)

    with (
        reports.collecting() as report,
        hidden_import(reporter, Source.Kind.VOCABULARY, name) as batch,
    ):
        for chunk in database.chunks(entries()):
            batch.added += _store_entries(batch, chunk)
            reporter.progress(counts["read"], 0)
        if not counts["read"]:
            reasons = ", ".join(f"{reason}: {count:,}" for reason, count in report.skipped.items())
            raise nothing_in(files, f"terms to keep ({reasons})" if reasons else "terms")
        editing.ensure_types(used)
    result = {"terms": counts["read"], "added": batch.added, "skipped_too_long": counts["too long"]}
    return result | told(report)


def _store_entries(batch: Import, entries: list[Entry]) -> int:
    known = database.select(
        "SELECT code, text, semantic_type FROM kg_vocabularyentry"
        " WHERE vocabulary_id = :vocabulary AND text IN :texts",
        vocabulary=batch.source_id,
        texts={entry.text for entry in entries},
    )
    stored = set(known)
    rows = [(*e, batch.source_id, batch.pk) for e in dict.fromkeys(entries) if e not in stored]
    database.insert(VocabularyEntry, "code text semantic_type vocabulary_id added_by_id", rows)
    return len(rows)
