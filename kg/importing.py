"""Imports: written in hidden batches, shown by one update, swept if they fail."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.db.models import Q

from kg import database, jobs
from kg.errors import UserError
from kg.models import CorpusDocument, Document, Import, Job, Source, VocabularyEntry
from kg.readers.corpora import Text, read_corpus
from kg.readers.vocabularies import read_vocabulary
from kg.readers.vocabularies.entries import MAX_TYPE_LENGTH, Choices, Entry
from kg.text.keys import MAX_TERM_LENGTH, language_of, tidy
from kg.types import editing
from kg.types.scheme import UNTYPED
from termloom.accounts.models import User

MAX_NAME_LENGTH = 100
DOCUMENTS_PER_BATCH = 500
SIDES = [Document.Side.TRAIN] * 8 + [Document.Side.DEV, Document.Side.TEST]


def checked_name(name: str) -> str:
    if not 0 < len(tidy(name)) <= MAX_NAME_LENGTH:
        raise UserError(f"A name must have 1 to {MAX_NAME_LENGTH} characters.")
    return tidy(name)


def create_import(
    kind: str, name: str, files: Sequence[str], author: User | None = None, **options: Any
) -> Job:
    name = checked_name(name)
    if len(options.get("default_type", "")) > MAX_TYPE_LENGTH:
        raise UserError(f"A type may have at most {MAX_TYPE_LENGTH} characters.")
    function = import_corpus if kind == Source.Kind.CORPUS else import_vocabulary
    title = f"Import {kind} {name}"
    return jobs.create("import", title, function, author, name=name, files=files, **options)


@contextmanager
def hidden_import(reporter: jobs.Reporter, kind: Source.Kind, name: str) -> Iterator[Import]:
    reporter.step("Waiting for another import")
    with jobs.lock("import"):
        reporter.step("Reading")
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
    if batch.added:
        batch.finished = True
        batch.save()


def _sweep() -> None:
    for batch in Import.objects.filter(finished=False):
        database.delete_in_batches(CorpusDocument.objects.filter(added_by=batch))
        database.delete_in_batches(Document.objects.filter(first_import=batch))
        database.delete_in_batches(VocabularyEntry.objects.filter(added_by=batch))
        batch.delete()
    Source.objects.filter(imports=None).delete()


def nothing_in(files: Sequence[str], what: str) -> UserError:
    return UserError(f"{', '.join(Path(file).name for file in files[:5])}: no {what} found")


def import_corpus(
    reporter: jobs.Reporter, name: str, files: list[str], file_format: str = ""
) -> dict[str, Any]:
    read = empty = 0
    with hidden_import(reporter, Source.Kind.CORPUS, name) as batch:
        for chunk in database.chunks(read_corpus(files, file_format), DOCUMENTS_PER_BATCH):
            texts = [text for text in chunk if text.text.strip()]
            read += len(texts)
            empty += len(chunk) - len(texts)
            add_to_corpus(batch, texts)
            reporter.progress(read, 0)
        if not read:
            raise nothing_in(files, "documents")
    return {"documents": read, "added": batch.added, "skipped_without_text": empty}


def add_to_corpus(batch: Import, texts: list[Text]) -> list[int]:
    """Returns the id of each text's document."""
    documents = _store_documents(batch, texts)
    batch.added += _list_in_corpus(batch, documents)
    return documents


def _store_documents(batch: Import, texts: list[Text]) -> list[int]:
    wanted = {(text.identifier, text.hash): text for text in texts}
    related = Document.objects.filter(
        Q(identifier__in=[key[0] for key in wanted]) | Q(text_hash__in=[key[1] for key in wanted])
    ).order_by("pk")
    known, side_of_id, side_of_hash = set(), dict[str, str](), dict[str, str]()
    for identifier, text_hash, side in related.values_list("identifier", "text_hash", "side"):
        known.add((identifier, text_hash))
        side_of_id.setdefault(identifier, side)
        side_of_hash.setdefault(text_hash, side)
    rows = []
    for (identifier, text_hash), text in wanted.items():
        if (identifier, text_hash) not in known:
            # A copy or a revision of a training document must never become a test document.
            drawn = SIDES[zlib.crc32(identifier.encode()) % len(SIDES)].value
            side = side_of_hash.setdefault(text_hash, side_of_id.get(identifier, drawn))
            side_of_id.setdefault(identifier, side)
            language = language_of(text.text)
            rows.append(
                (identifier, text.text, text_hash, text.title_length, language, side, batch.pk)
            )
    columns = "identifier text text_hash title_length language side first_import_id"
    database.insert(Document, columns, rows)
    stored = {row[1:]: row[0] for row in related.values_list("pk", "identifier", "text_hash")}
    return [stored[text.identifier, text.hash] for text in texts]


def _list_in_corpus(batch: Import, documents: list[int]) -> int:
    listed = CorpusDocument.objects.filter(corpus=batch.source, document__in=documents)
    new = sorted(set(documents) - set(listed.values_list("document_id", flat=True)))
    rows = [(batch.source_id, document, batch.pk) for document in new]
    database.insert(CorpusDocument, "corpus_id document_id added_by_id", rows)
    return len(new)


def import_vocabulary(
    reporter: jobs.Reporter,
    name: str,
    files: list[str],
    file_format: str = "",
    default_type: str = "",
    sources: str = "",
    term_types: str = "",
    all_types: bool = False,
) -> dict[str, Any]:
    """`sources` and `term_types` are UMLS abbreviations, between commas or spaces."""
    spellings, used = editing.spellings(), set()
    counts, skipped = Counter[str](), Counter[str]()
    listed = (frozenset(re.findall(r"[^\s,;]+", text.upper())) for text in (sources, term_types))
    choices = Choices(file_format, tidy(default_type), next(listed), next(listed), all_types)

    def entries() -> Iterator[Entry]:
        for code, text, written in read_vocabulary(files, choices, skipped):
            if len(text) > MAX_TERM_LENGTH:
                counts["too long"] += 1
                continue
            counts["read"] += 1
            written = written or choices.default_type or UNTYPED
            used.add(type_name := spellings.setdefault(written.casefold(), written))
            yield Entry(code, text, type_name)

    with hidden_import(reporter, Source.Kind.VOCABULARY, name) as batch:
        for chunk in database.chunks(entries()):
            batch.added += _store_entries(batch, chunk)
            reporter.progress(counts["read"], 0)
        if not counts["read"]:
            reasons = ", ".join(f"{reason}: {count:,}" for reason, count in skipped.items())
            raise nothing_in(files, f"terms to keep ({reasons})" if skipped else "terms")
        editing.ensure_types(used)
    result = {"terms": counts["read"], "added": batch.added, "skipped_too_long": counts["too long"]}
    return result | ({"skipped": dict(skipped)} if skipped else {})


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
