"""What the adjudication page shows of a dispute over relations, and reads from its form."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext

from curation.gold import disputes, rulings
from curation.models import Dispute, GoldSet
from curation.views.gold.excerpts import in_words
from kg.annotated.relations import Relation
from kg.errors import UserError
from kg.text.spans import Span


def _candidates(gold_set: GoldSet, dispute: Dispute) -> list[dict[str, Relation]]:
    """For each label, the ways in which it can join the two ends, by their value in the form."""
    first, second = rulings.disputed_relation(dispute).pair
    return [
        {f">{name}": Relation(first, second, name, name in gold_set.symmetric_names)}
        | ({} if name in gold_set.symmetric_names else {f"<{name}": Relation(second, first, name)})
        for name in gold_set.relation_names
    ]


def card(gold_set: GoldSet, dispute: Dispute) -> dict[str, Any]:
    text = dispute.passage.gold_document.document.text
    return {
        "relation_versions": [
            (raters, [in_words(text, each) for each in own])
            for raters, own in rulings.relation_versions_of(dispute)
        ],
        "candidates": [
            [(value, in_words(text, each)) for value, each in ways.items()]
            for ways in _candidates(gold_set, dispute)
        ],
    }


def ends(dispute: Dispute) -> list[Span]:
    """The two spans, or the raters' mentions of the two concepts."""
    relation = rulings.disputed_relation(dispute)
    marks = (mark for own in disputes.finished_marks(dispute.passage).values() for mark in own)
    return relation.spans or sorted({m.span for m in marks if m.concept in relation.pair})


def chosen(
    gold_set: GoldSet, dispute: Dispute, choice: str, ticked: Sequence[str]
) -> list[Relation]:
    choices = {str(n): own for n, (_, own) in enumerate(rulings.relation_versions_of(dispute))}
    known = {value: each for ways in _candidates(gold_set, dispute) for value, each in ways.items()}
    choices["drop"] = []
    if ticked and known.keys() >= set(ticked):
        choices["drawn"] = [known[value] for value in ticked]
    if choice not in choices:
        raise UserError(gettext("Pick a version, tick other relations or drop them."))
    return choices[choice]
