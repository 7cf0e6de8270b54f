"""Importing documents, and taking out of a corpus what PubMed has revised or deleted."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from kg import database, jobs
from kg.errors import UserError
from kg.importing.batches import hidden_import, nothing_in, told
from kg.models import CorpusDocument, Document, Import, Source
from kg.readers import reports
from kg.readers.corpora import read_changes
from kg.readers.texts import Citation, Deletion, Text
from kg.text.keys import language_of

DOCUMENTS_PER_BATCH, CHARACTERS_PER_BATCH = 2000, 1_000_000
SIDES = [Document.Side.TRAIN.value] * 8 + [Document.Side.DEV.value, Document.Side.TEST.value]

# Another app's say in an import: it passes on the texts to store, and may add to the result.
Sieve = Callable[[jobs.Reporter, Import, Iterable[Text], Counter[str]], Iterable[Text]]
SIEVES: list[Sieve] = []
# A sieve counts under this name the rows of its own that make an import worth keeping.
RECORDED = "new_or_changed_records"


def sample_corpus(files: list[str], name: str, **options: str) -> Iterator[Sequence[str]]:
    yield "Id", "Title", "Text"
    for text in read_changes(files, **options):
        title, body = text.text[: text.title_length], text.text[text.title_length :]
        yield text.identifier, title, "(deleted)" if isinstance(text, Deletion) else body.strip()


def import_corpus(
    reporter: jobs.Reporter, name: str, files: list[str], **options: str
) -> dict[str, Any]:
    """`options` are those of `read_changes`."""
    return import_texts(
        reporter, name, read_changes(files, **options), nothing_in(files, "documents")
    )


def import_texts(
    reporter: jobs.Reporter,
    name: str,
    found: Iterable[Text],
    if_none: UserError,
    sieves: Sequence[Sieve] = SIEVES,
) -> dict[str, Any]:
    read = empty = deletions = 0
    sifted = Counter[str]()
    with reports.collecting() as report, hidden_import(reporter, Source.Kind.CORPUS, name) as batch:
        for sieve in sieves:
            found = sieve(reporter, batch, found, sifted)
        for chunk in in_batches(found):
            changes = [text for text in chunk if text.text.strip() or isinstance(text, Deletion)]
            texts = [text for text in changes if text.text]
            read, empty = read + len(texts), empty + len(chunk) - len(changes)
            deletions += len(changes) - len(texts)
            _remove_outdated(batch, changes, iter(add_to_corpus(batch, texts)))
            reporter.progress(read, 0)
        if not read and not deletions and not sifted:
            raise if_none
        if sifted[RECORDED]:
            batch.finished = True
            batch.save()
    result = {"documents": read, "added": batch.added, "skipped_without_text": empty, **sifted}
    return result | ({"revised_or_deleted": batch.removed} if batch.removed else {}) | told(report)


def in_batches(texts: Iterable[Text]) -> Iterator[list[Text]]:
    batch, length = [], 0
    for text in texts:
        batch.append(text)
        length += len(text.text)
        if len(batch) == DOCUMENTS_PER_BATCH or length > CHARACTERS_PER_BATCH:
            yield batch
            batch, length = [], 0
    yield batch


def _remove_outdated(batch: Import, changes: list[Text], documents: Iterator[int]) -> None:
    """A text that was removed stays so, or importing an old file again would undo an update."""
    numbered = [(text, next(documents) if text.text else None) for text in changes]
    latest = {text.identifier: pk for text, pk in numbered if isinstance(text, Citation | Deletion)}
    if not latest:
        return
    named = Document.objects.filter(identifier__in=latest).values_list("pk", "identifier")
    listed = CorpusDocument.objects.filter(corpus=batch.source, removed_by=None)
    identifiers = dict(named)
    standing = set(listed.filter(document__in=identifiers).values_list("document", flat=True))
    outdated = [
        pk
        for pk in standing
        if (new := latest[identifiers[pk]]) != pk and (new is None or new in standing)
    ]
    if outdated:
        batch.removed += listed.filter(document__in=outdated).update(removed_by=batch)


def add_to_corpus(batch: Import, texts: list[Text]) -> list[int]:
    """Returns the id of each text's document."""
    documents = _store_documents(batch, texts)
    batch.added += _list_in_corpus(batch, documents)
    return documents


def _store_documents(batch: Import, texts: list[Text]) -> list[int]:
    wanted = {(text.identifier, text.hash): text for text in texts}
    identifiers, hashes = ({key[part] for key in wanted} for part in (0, 1))
    related = """SELECT identifier, text_hash, id, side FROM kg_document
        WHERE identifier IN :identifiers ORDER BY id"""
    copies = "SELECT text_hash, side FROM kg_document WHERE text_hash IN :hashes"
    known, side_of_id = set(), dict[str, str]()
    side_of_hash = dict(database.select(copies, hashes=hashes))
    for identifier, text_hash, _, side in database.select(related, identifiers=identifiers):
        known.add((identifier, text_hash))
        side_of_id.setdefault(identifier, side)
    rows = []
    for (identifier, text_hash), text in wanted.items():
        if (identifier, text_hash) not in known:
            # A copy or a revision of a training document must never become a test document.
            drawn = SIDES[zlib.crc32(identifier.encode()) % len(SIDES)]
            side = side_of_hash.setdefault(text_hash, side_of_id.get(identifier, drawn))
            side_of_id.setdefault(identifier, side)
            language = language_of(text.text)
            rows.append(
                (identifier, text.text, text_hash, text.title_length, language, side, batch.pk)
            )
    columns = "identifier text text_hash title_length language side first_import_id"
    database.insert(Document, columns, rows)
    stored = {row[:2]: row[2] for row in database.select(related, identifiers=identifiers)}
    return [stored[text.identifier, text.hash] for text in texts]


def _list_in_corpus(batch: Import, documents: list[int]) -> int:
    listed = database.select(
        "SELECT document_id FROM kg_corpusdocument"
        " WHERE corpus_id = :corpus AND document_id IN :ids",
        corpus=batch.source_id,
        ids=documents,
    )
    new = sorted(set(documents) - {pk for (pk,) in listed})
    rows = [(batch.source_id, document, batch.pk) for document in new]
    database.insert(CorpusDocument, "corpus_id document_id added_by_id", rows)
    return len(new)
