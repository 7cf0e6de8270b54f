"""How spans and relations look in requests and answers."""

from collections.abc import Iterable
from typing import Any

from rest_framework import serializers

from curation.gold import labels
from kg.annotated import relations
from kg.annotated.records import MAX_LABEL_LENGTH
from kg.text import spans
from termloom.api import inputs

MAX_OFFSET = 2**31 - 1


class Span(inputs.Input):
    start = inputs.number(0, MAX_OFFSET, help_text="In code points of the whole document.")
    end = inputs.number(0, MAX_OFFSET, help_text="Exclusive.")
    label = serializers.CharField(max_length=MAX_LABEL_LENGTH)  # type: ignore[assignment]


class GoldRelationLabel(inputs.Input):
    name = serializers.CharField(max_length=MAX_LABEL_LENGTH)
    key = serializers.RegexField(labels.KEY_PATTERN, allow_blank=True, default="")
    symmetric = serializers.BooleanField(default=False, help_text="It holds both ways.")


class SpanRelation(inputs.Input):
    head = Span()
    tail = Span()
    label = serializers.CharField(max_length=MAX_LABEL_LENGTH)  # type: ignore[assignment]


class GoldRelation(inputs.Input):
    """Between two spans or, as some imported files have them, between two concepts."""

    head = Span(required=False)
    tail = Span(required=False)
    head_concept = serializers.CharField(required=False)
    tail_concept = serializers.CharField(required=False)
    label = serializers.CharField(max_length=MAX_LABEL_LENGTH)  # type: ignore[assignment]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs.keys() - {"label"} not in ({"head", "tail"}, {"head_concept", "tail_concept"}):
            raise serializers.ValidationError("Give head and tail, or the two concepts.")
        return attrs


def shown(found: Iterable[relations.Relation]) -> list[dict[str, Any]]:
    return [
        dict(
            zip(("head", "tail") if r.spans else ("head_concept", "tail_concept"), r, strict=False)
        )
        | {"label": r.label}
        for r in found
    ]


def given(row: dict[str, Any]) -> relations.Relation:
    if "head" not in row:
        return relations.Relation(row["head_concept"], row["tail_concept"], row["label"])
    return relations.Relation(spans.Span(**row["head"]), spans.Span(**row["tail"]), row["label"])
