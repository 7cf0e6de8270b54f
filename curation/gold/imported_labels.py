"""Makes or widens a gold set, so that what an import has read fits it."""

from typing import NamedTuple

from django.utils.translation import gettext

from curation.gold import labels, relation_labels, sets
from curation.models import GoldSet
from kg.annotated.records import Annotated
from kg.errors import UserError
from kg.text.spans import any_overlap


class Needs(NamedTuple):
    labels: list[str]
    relations: dict[str, bool]  # whether the files call all of a label's relations symmetric
    overlapping: str | None  # the id of a document whose spans overlap


def found_in(records: list[Annotated], is_work: bool) -> Needs:
    """Suggestions may overlap in any set, since the annotator chooses among them."""
    found = {mark.label for record in records for mark in record.marks or ()}
    symmetric: dict[str, bool] = {}
    for _, _, label, is_symmetric in (each for record in records for each in record.relations):
        symmetric[label] = symmetric.get(label, True) and is_symmetric
    overlapping = (
        record.document.identifier
        for record in (records if is_work else ())
        if any_overlap(mark.span for mark in record.marks or ())
    )
    return Needs(sorted(found), dict(sorted(symmetric.items())), next(overlapping, None))


def fitted_set(name: str, needs: Needs) -> GoldSet:
    """Call it under the graph lock."""
    gold_set, _ = GoldSet.objects.get_or_create(name=name)
    gold_set.labels = labels.extended(gold_set.labels, needs.labels)
    gold_set.relation_labels = relation_labels.extended(gold_set.relation_labels, needs.relations)
    if needs.overlapping and not gold_set.allows_overlaps:
        if sets.annotators_of(gold_set).exists():
            raise UserError(
                gettext(
                    "Spans overlap in %(document)s. Allow overlaps in the set's settings first."
                )
                % {"document": needs.overlapping}
            )
        gold_set.allows_overlaps = True
    gold_set.save()
    return gold_set
