"""Where strings are written, marked or not: what a question shows, and where its answer holds."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator

from django.db.models import QuerySet

from kg import database, jobs
from kg.models import Document, Search, Sighting, Tagging, Term
from kg.text.dictionary import Dictionary
from kg.text.sentences import split_sentences, with_sentences

DOCUMENTS_AT_ONCE = 500


def documents_of(tagging: Tagging) -> QuerySet[Document]:
    documents = Document.objects.listed(
        **{"corpus__in": tagging.corpora} if tagging.corpora else {}
    )
    last = tagging.last_document
    return documents if last is None else documents.filter(pk__lte=last)


def unsearched(tagging: int, terms: Collection[int]) -> set[int]:
    searched = Search.objects.filter(tagging=tagging)
    return set(terms) - {
        term
        for chunk in database.chunks(terms)
        for term in searched.filter(term__in=chunk).values_list("term", flat=True)
    }


def search(tagging: Tagging, terms: Collection[int], progress: Callable[[int, int], None]) -> None:
    """Read the documents once, for those of the terms that were not looked for yet."""
    with jobs.lock("sightings"):
        term_of: dict[str, int] = {}
        for chunk in database.chunks(sorted(unsearched(tagging.pk, terms))):
            database.delete_in_batches(Sighting.objects.filter(tagging=tagging, term__in=chunk))
            term_of |= Term.objects.filter(pk__in=chunk, sense="").values_list("key", "pk")
        if term_of:
            rows = _found(tagging, term_of, progress)
            database.insert(Sighting, "tagging_id term_id document_id spans", rows)
            database.insert(
                Search, "tagging_id term_id", ((tagging.pk, t) for t in term_of.values())
            )


def _found(
    tagging: Tagging, term_of: dict[str, int], progress: Callable[[int, int], None]
) -> Iterator[tuple[int, int, int, list[list[int]]]]:
    dictionary, documents = Dictionary(term_of), documents_of(tagging).order_by("pk")
    columns = documents.values_list("pk", "text", "language", "title_length")
    after = done = 0
    while page := list(columns.filter(pk__gt=after)[:DOCUMENTS_AT_ONCE]):
        after, done = page[-1][0], done + len(page)
        for document, text, language, title_length in page:
            if spans := sorted(dictionary.everywhere(text)):
                sentences = list(split_sentences(text, language, title_length))
                places: dict[int, list[list[int]]] = defaultdict(list)
                for span in spans:
                    if span.label in term_of:
                        places[term_of[span.label]].append(with_sentences(span, sentences))
                yield from ((tagging.pk, term, document, own) for term, own in places.items())
        progress(done, 0)
