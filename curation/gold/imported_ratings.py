"""Stores what an import has read, as finished ratings. Call it all under the graph lock."""

import uuid
from collections import defaultdict

from django.utils import timezone
from django.utils.translation import gettext

from curation.gold import disputes, labels, marked, related, relation_labels, sets
from curation.models import Dispute, GoldDocument, GoldSet, Passage, Rater, Rating
from curation.models.gold import Machine
from kg import database
from kg.annotated.records import Annotated, Losses
from kg.annotated.relations import Relation, normalised
from kg.errors import UserError
from kg.importing.corpora import DOCUMENTS_PER_BATCH
from kg.models import Document
from kg.readers.document_tables import parse_date
from kg.text.spans import Mark, any_overlap
from termloom.accounts.models import User


def fitted_set(name: str, records: list[Annotated]) -> GoldSet:
    gold_set, _ = GoldSet.objects.get_or_create(name=name)
    found = {mark.label for record in records for mark in record.marks or ()}
    gold_set.labels = labels.extended(gold_set.labels, sorted(found))
    symmetric: dict[str, bool] = {}
    for _, _, label, is_symmetric in (each for record in records for each in record.relations):
        symmetric[label] = symmetric.get(label, True) and is_symmetric
    gold_set.relation_labels = relation_labels.extended(
        gold_set.relation_labels, dict(sorted(symmetric.items()))
    )
    for record in [] if gold_set.allows_overlaps else records:
        if any_overlap(mark.span for mark in record.marks or ()):
            if sets.annotators_of(gold_set).exists():
                raise UserError(
                    gettext(
                        "Spans overlap in %(document)s. Allow overlaps in the set's settings first."
                    )
                    % {"document": record.document.identifier}
                )
            gold_set.allows_overlaps = True
    gold_set.save()
    return gold_set


def store_ratings(
    gold_set: GoldSet,
    placed: list[tuple[Document, Annotated]],
    source: str,
    is_finished_gold: bool,
    losses: Losses,
) -> int:
    """Returns how many ratings are new or changed."""
    listed = set(gold_set.documents.values_list("document", flat=True))
    new = {
        document.pk: GoldDocument(
            document=document,
            source=source,
            date=parse_date(record.date),
            is_tokenised=record.is_tokenised,
            is_finished_gold=is_finished_gold and record.marks is not None,
        )
        for document, record in placed
        if document.pk not in listed
    }
    sets.add_documents(gold_set, list(new.values()), passage_length=0)
    for document, record in placed:
        if document.pk in listed and (date := parse_date(record.date)):
            gold_set.documents.filter(document=document).update(date=date)
    passages: dict[int, list[Passage]] = defaultdict(list)
    for passage in sets.passages_of(gold_set).select_related("gold_document").order_by("start"):
        passages[passage.gold_document.document_id].append(passage)
    earlier = {
        (r.passage_id, r.rater_id): r for r in Rating.objects.filter(rater__gold_set=gold_set)
    }
    raters: dict[str, Rater] = {}
    created, touched, changed = [], {}, 0
    for document, record in placed:
        if record.marks is None:
            continue
        rater = raters[record.rater] = raters.get(record.rater) or _rater(gold_set, record.rater)
        outside, waiting = len(record.marks), _relations(gold_set, record)
        for passage in passages[document.pk]:
            passage.gold_document.document = document
            marks = [_as_imported(mark) for mark in record.marks if passage.holds(mark.span)]
            outside -= len(marks)
            # The first passage also takes those between concepts.
            relations = [each for each in waiting if all(map(passage.holds, each.spans))]
            waiting = [each for each in waiting if not all(map(passage.holds, each.spans))]
            if (rating := earlier.get((passage.pk, rater.pk))) is None:
                created.append(
                    Rating(passage=passage, rater=rater, rows=marks, relation_rows=relations)
                )
                passage.finished += 1
            elif rating.marks == marks and relations == normalised(
                rating.relations, gold_set.symmetric_names
            ):
                continue
            else:
                _replace(rating, marks, relations, document)
            touched[passage.pk], changed = passage, changed + 1
        losses["spans across the end of a passage"] += outside
        losses["relations across the end of a passage"] += len(waiting)
    for rating in created:
        rating.is_imported, rating.finished_at = True, timezone.now()
    Rating.objects.bulk_create(created, DOCUMENTS_PER_BATCH)
    _settle(gold_set, list(touched.values()))
    return changed


def _relations(gold_set: GoldSet, record: Annotated) -> list[Relation]:
    """What the file says both ways is two relations, unless the set's label is symmetric too."""
    reverses = (each.reversed() for each in record.relations if each.is_symmetric)
    return normalised([*record.relations, *reverses], gold_set.symmetric_names)


def _as_imported(mark: Mark) -> Mark:
    """Only a comment made in the editor is a flag, and that is told by the origin."""
    is_suggestion = mark.origin in Machine.values and not mark.comment
    return mark if is_suggestion else mark._replace(origin="import")


def _rater(gold_set: GoldSet, name: str) -> Rater:
    user = User.objects.filter(username=name).first()
    return gold_set.raters.get_or_create(name=name, defaults={"user": user})[0]


def _replace(
    rating: Rating, marks: list[Mark], relations: list[Relation], document: Document
) -> None:
    if not rating.is_imported:
        raise UserError(
            gettext(
                "%(rater)s has annotated %(document)s in the editor. "
                "Import the files under another annotator's name."
            )
            % {"rater": rating.rater.name, "document": document.identifier}
        )
    changes = {"remove": rating.rows, "add": marks}
    if rating.relation_rows or relations:
        changes |= {"unrelate": rating.relation_rows, "relate": relations}
    rating.edits.create(token=uuid.uuid4().hex, changes=changes)
    rating.rows, rating.relation_rows = marks, relations
    rating.save(update_fields=["rows", "relation_rows"])


def _settle(gold_set: GoldSet, passages: list[Passage]) -> None:
    by_count: dict[int, list[int]] = defaultdict(list)
    for passage in passages:
        by_count[passage.finished].append(passage.pk)
    for count, ids in by_count.items():
        for chunk in database.chunks(ids):
            Passage.objects.filter(pk__in=chunk).update(finished=count)
    ratings, relations = marked.finished_ratings(gold_set), related.finished_ratings(gold_set)
    disputed = Dispute.objects.filter(passage__gold_document__gold_set=gold_set)
    before = set(disputed.values_list("passage", flat=True))
    for passage in passages:
        differ = len({tuple(own) for own in relations[passage.pk].values()}) > 1
        if passage.pk in before or differ or disputes.divide(ratings[passage.pk])[1]:
            disputes.refresh(passage)
