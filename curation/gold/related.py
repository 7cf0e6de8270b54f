"""A set's relations: as each rater left them, as adjudicated, or as frozen.

Each goes with the marks that the function of the same name in `marked` gives.
"""

from collections import defaultdict
from typing import Any

from curation.gold import disputes, marked, relation_disputes, sets
from curation.models import Dispute, GoldSet, GoldVersion
from kg.annotated.relations import Relation, from_rows, normalised

RelationsByDocument = dict[int, list[Relation]]  # by the id of the GoldDocument


def finished_ratings(gold_set: GoldSet, **only: object) -> dict[int, dict[str, list[Relation]]]:
    """By passage, then by rater."""
    found: dict[int, dict[str, list[Relation]]] = defaultdict(dict)
    finished = (
        sets.ratings_of(gold_set).filter(**only).exclude(finished_at=None).order_by("rater__name")
    )
    symmetric = gold_set.symmetric_names
    for passage, rater, rows in finished.values_list("passage", "rater__name", "relation_rows"):
        found[passage][rater] = normalised(from_rows(rows), symmetric)
    return found


def by_rater(gold_set: GoldSet) -> dict[str, RelationsByDocument]:
    ratings = finished_ratings(gold_set)
    found: dict[str, RelationsByDocument] = defaultdict(lambda: defaultdict(list))
    for passage, document in (
        sets.passages_of(gold_set).order_by("start").values_list("pk", "gold_document")
    ):
        for name, own in ratings[passage].items():
            found[name][document] += own
    return found


def adjudicated(gold_set: GoldSet) -> RelationsByDocument:
    """Of the documents that have any. Only those in `marked.adjudicated` are whole."""
    if not gold_set.relation_labels:
        return {}
    passages, symmetric = sets.passages_of(gold_set), gold_set.symmetric_names
    ratings, marks = finished_ratings(gold_set), marked.finished_ratings(gold_set)
    rulings: dict[int, list[Any]] = defaultdict(list)
    for passage, *rows in Dispute.objects.filter(
        passage__in=passages, ruling__isnull=False
    ).values_list("passage", "ruling__rows", "ruling__relation_rows"):
        rulings[passage].append(rows)
    found: RelationsByDocument = defaultdict(list)
    for pk, document in passages.values_list("pk", "gold_document"):
        if any(ratings[pk].values()):
            settled = disputes.settled_spans(marks[pk], (rows for rows, _ in rulings[pk]))
            found[document] += relation_disputes.divide(ratings[pk], marks[pk], settled, symmetric)[
                0
            ]
            found[document] += from_rows(row for _, rows in rulings[pk] for row in rows)
    return {pk: normalised(own, symmetric) for pk, own in found.items() if own}


def frozen(version: GoldVersion) -> RelationsByDocument:
    """Every document of the version, also those that have no relation."""
    rows = version.documents.order_by("gold_document").values_list("gold_document", "relation_rows")
    return {pk: from_rows(own) for pk, own in rows}
