"""A set's documents with their marks: as one rater left them, or as adjudicated."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from curation.gold import disputes, sets
from curation.models import Dispute, GoldDocument, GoldSet, GoldVersion, Passage
from kg.annotated.records import Annotated
from kg.annotated.relations import Relation
from kg.readers.texts import Text
from kg.text.spans import Mark

MarksByDocument = dict[int, list[Mark]]  # by the id of the GoldDocument


def finished_ratings(gold_set: GoldSet) -> dict[int, dict[str, list[Mark]]]:
    """By passage, then by rater."""
    found: dict[int, dict[str, list[Mark]]] = defaultdict(dict)
    finished = sets.ratings_of(gold_set).exclude(finished_at=None).order_by("rater__name")
    for passage, rater, rows in finished.values_list("passage", "rater__name", "rows"):
        found[passage][rater] = [Mark(*row) for row in rows]
    return found


def _whole_documents(gold_set: GoldSet, by_passage: Mapping[int, list[Mark]]) -> MarksByDocument:
    """A document with a passage missing would pass off that passage as having no entities."""
    marks: MarksByDocument = defaultdict(list)
    unfinished = set()
    for passage, document in sets.passages_of(gold_set).values_list("pk", "gold_document"):
        marks[document] += by_passage.get(passage, ())
        if passage not in by_passage:
            unfinished.add(document)
    return {pk: sorted(marks[pk]) for pk in sorted(marks.keys() - unfinished)}


def by_rater(gold_set: GoldSet) -> dict[str, MarksByDocument]:
    ratings = finished_ratings(gold_set)
    return {
        name: _whole_documents(
            gold_set, {p: own[name] for p, own in ratings.items() if name in own}
        )
        for name in sorted({name for own in ratings.values() for name in own})
    }


def adjudicated(gold_set: GoldSet) -> MarksByDocument:
    """The documents that all their raters have finished, and that have no open dispute."""
    ratings = finished_ratings(gold_set)
    passages = sets.passages_of(gold_set)
    settled = {p.pk: disputes.divide(ratings[p.pk])[0] for p in passages if p.is_complete}
    ruled = Dispute.objects.filter(passage__in=passages).values_list("passage", "ruling__rows")
    for passage, rows in ruled:
        if rows is None:
            settled.pop(passage, None)
        elif passage in settled:
            own = {mark.span for mark in settled[passage]}
            settled[passage] += [mark for row in rows if (mark := Mark(*row)).span not in own]
    return _whole_documents(gold_set, settled)


def frozen(version: GoldVersion) -> MarksByDocument:
    return {
        each.gold_document_id: each.marks for each in version.documents.order_by("gold_document")
    }


def documents_of(gold_set: GoldSet) -> dict[int, GoldDocument]:
    return gold_set.documents.select_related("document").in_bulk()


def record_of(
    each: GoldDocument, marks: list[Mark], relations: Sequence[Relation] = ()
) -> Annotated:
    text = Text(each.document.identifier, each.document.text, each.document.title_length)
    date = each.date.isoformat() if each.date else ""
    return Annotated(text, marks, is_tokenised=each.is_tokenised, date=date, relations=relations)


def loose_passages(
    gold_set: GoldSet, whole: Mapping[str, MarksByDocument]
) -> Iterator[tuple[str, Passage, list[Mark]]]:
    """Each rater's finished passages of the documents that are not in their part of `whole`."""
    ratings = finished_ratings(gold_set)
    for passage in sets.passages_of(gold_set).order_by("pk"):
        for name, marks in ratings[passage.pk].items():
            if passage.gold_document_id not in whole[name]:
                yield name, passage, marks


def passage_record(
    each: GoldDocument, passage: Passage, marks: list[Mark], relations: Sequence[Relation]
) -> Annotated:
    start, end, document = passage.start, passage.end, each.document
    text = Text(f"{document.identifier}:{start}-{end}", document.text[start:end])
    moved = [Mark(*mark.span.shifted(-start), *mark[3:]) for mark in marks]
    return record_of(each, moved, [r.shifted(-start) for r in relations])._replace(document=text)


def counts(records: Sequence[Annotated]) -> dict[str, int]:
    """For a job's result, which speaks of relations only if there are any."""
    relations = sum(len(record.relations) for record in records)
    spans = sum(len(record.marks or ()) for record in records)
    return {"spans": spans} | ({"relations": relations} if relations else {})
