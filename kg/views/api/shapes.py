"""Concepts, terms and sentences, as every operation gives them."""

from typing import Any

from rest_framework import serializers

from kg.graph import ledger
from kg.graph.members import STATUSES
from kg.models import Membership


class ConceptId(serializers.CharField):
    default_error_messages = {"invalid": "That is not a concept id such as {example}."}

    def to_representation(self, value: Any) -> str:
        return ledger.curie(value)

    def run_validation(self, *arguments: Any) -> Any:
        text = super().run_validation(*arguments)
        if not isinstance(text, str):
            return text
        return ledger.parse_curie(text) or self.fail("invalid", example=ledger.curie(1))


class ConceptSummary(serializers.Serializer):
    id = ConceptId(source="concept_id")
    name = serializers.CharField(source="preferred.text", help_text="Its preferred term.")
    types = serializers.ListField(child=serializers.CharField())
    finer_types = serializers.ListField(child=serializers.CharField())
    status = serializers.ChoiceField(STATUSES)
    term_count = serializers.IntegerField()
    mention_count = serializers.IntegerField()


class Code(serializers.Serializer):
    vocabulary = serializers.CharField()
    code = serializers.CharField()

    def to_representation(self, instance: Any) -> dict[str, str]:
        return dict(zip(self.fields, instance, strict=True))


class Member(serializers.Serializer):
    id = serializers.IntegerField(source="term")
    text = serializers.CharField()
    origin = serializers.ChoiceField(Membership.Origin.choices)
    mention_count = serializers.IntegerField(source="count")
    codes = Code(many=True)


class TermName(serializers.Serializer):
    id = serializers.IntegerField()
    text = serializers.CharField()


class Sentence(serializers.Serializer):
    document = serializers.IntegerField()
    identifier = serializers.CharField()
    start = serializers.IntegerField(help_text="Of the mention, in the document.")
    before = serializers.CharField()
    mention = serializers.CharField()
    after = serializers.CharField()


class Stretch(serializers.Serializer):
    text = serializers.CharField()
    role = serializers.CharField(help_text="head, tail, or empty for the words around them.")


class Passage(serializers.Serializer):
    document = serializers.IntegerField()
    identifier = serializers.CharField()
    start = serializers.IntegerField(help_text="Of the later mention, in the document.")
    stretches = Stretch(many=True)
    chance = serializers.FloatField(allow_null=True, help_text="Null if no model chose it.")
