"""Agreement between a set's raters, and the disagreements behind it."""

from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers

from curation.gold import agreement, blindness, comparison
from curation.models import GoldSet
from curation.models.gold import Machine
from curation.views.api.gold import shapes
from curation.views.api.gold.sets import set_of
from curation.views.api.gold.shapes import GoldRelation, Span
from curation.views.gold.agreement import as_csv
from kg.errors import UserError
from kg.models import Document
from kg.text.spans import MATCHINGS
from termloom.accounts.access import Request
from termloom.accounts.models import User
from termloom.api import inputs
from termloom.api.operations import operation
from termloom.api.paging import Window


class Machines(serializers.Serializer):
    machine = serializers.ListField(
        child=serializers.ChoiceField(Machine.values),
        default=list,
        source="machines",
        help_text="Stands in as a rater.",
    )


def _matching() -> serializers.ChoiceField:
    return serializers.ChoiceField(list(MATCHINGS.items()), default="strict")


class Comparison(Machines):
    matching = _matching()


class FigureChoice(serializers.Serializer):
    matching = _matching()
    rater = inputs.texts(default=list, source="raters", help_text="A pair, in the report's order.")
    document = inputs.number(required=False)
    label = serializers.CharField(required=False)  # type: ignore[assignment]
    cell = serializers.ListField(
        child=serializers.CharField(allow_blank=True),
        default=list,
        help_text="The two labels of a cell of the confusion table.",
    )


class DisagreementChoice(Machines, FigureChoice):
    pass


class Figure(serializers.Serializer):
    f1 = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True, help_text="Of the 95% bootstrap interval.")
    high = serializers.FloatField(allow_null=True)
    spans = serializers.IntegerField(help_text="Or relations, in a report on those.")


class Figures(serializers.Serializer):
    micro = Figure()
    macro = Figure()
    labels = serializers.DictField(child=Figure())


class PairFigures(Figures):
    raters = inputs.texts()
    documents = serializers.DictField(child=Figure(), source="by_document", help_text="By id.")


class Confusion(serializers.Serializer):
    first = serializers.CharField(help_text="The first rater's label; empty for no span.")
    second = serializers.CharField()
    spans = serializers.IntegerField()


class Report(Figures):
    documents = serializers.DictField(child=Figure(), help_text="By id.")
    pairs = PairFigures(many=True)
    confusion = Confusion(many=True)


class Agreement(serializers.Serializer):
    report = Report(allow_null=True, help_text="Null until two raters have finished a passage.")
    relations = Report(allow_null=True, help_text="Null until those passages have a relation.")
    hidden = serializers.IntegerField(help_text="Documents left out as you have yet to rate them.")


class QuotedSpan(Span):
    text = serializers.CharField()


class Disagreement(serializers.Serializer):
    document = serializers.IntegerField()
    raters = inputs.texts()
    first = QuotedSpan(many=True, help_text="All that the first rater marked at this place.")
    second = QuotedSpan(many=True)


class RelationDisagreement(serializers.Serializer):
    document = serializers.IntegerField()
    raters = inputs.texts()
    first = GoldRelation(many=True, help_text="All that the first rater has between these ends.")
    second = GoldRelation(many=True)


def _report(shared: list[comparison.Shared], labels: list[str], matching: str) -> Any:
    if not shared:
        return None
    found = agreement.report(shared, labels, matching)
    cells = sorted(found.confusion.items())
    confusion = [{"first": a, "second": b, "spans": count} for (a, b), count in cells]
    return vars(found) | {"confusion": confusion}


def _compared(user: User, gold_set: GoldSet, machines: list[str]) -> list[comparison.Shared]:
    shared = comparison.shared_passages(gold_set, user, machines)
    comparison.reveal_figures(user, shared)
    return shared


@operation(Agreement, query=Comparison)
def get_agreement(request: Request, pk: int, machines: list[str], matching: str) -> dict[str, Any]:
    """F1 between the raters, over the passages that both of a pair have finished.

    Once you have read it, you cannot reopen your own passages in it.
    """
    gold_set = set_of(pk)
    spans = _compared(request.user, gold_set, machines)
    relations = comparison.shared_relations(gold_set, request.user)
    hidden = gold_set.documents.filter(document__in=blindness.hidden_from(request.user))
    return {
        "report": _report(spans, gold_set.label_names, matching),
        "relations": _report(relations, gold_set.relation_names, matching),
        "hidden": hidden.count(),
    }


@operation(query=Machines, responses={(200, "text/csv"): OpenApiTypes.STR})
def get_agreement_table(request: Request, pk: int, machines: list[str]) -> HttpResponse:
    """Every figure of agreement, as CSV."""
    gold_set = set_of(pk)
    if not (shared := _compared(request.user, gold_set, machines)):
        raise UserError("No passage that you may see has two finished raters yet.")
    return as_csv(request, gold_set, shared)


def _disagreement(document: Document, found: comparison.Difference) -> dict[str, Any]:
    first, second = (
        [span._asdict() | {"text": document.text[span.start : span.end]} for span in version]
        for version in found.versions
    )
    raters = found.shared.raters
    return {"document": document.pk, "raters": raters, "first": first, "second": second}


@operation(Disagreement, paged=True, query=DisagreementChoice)
def list_disagreements(request: Request, pk: int, machines: list[str], **chosen: Any) -> Window:
    """List the spans that count against a figure.

    You are never handed a document on which you have seen these.
    """
    shared = comparison.shared_passages(set_of(pk), request.user, machines)
    return Window.over(
        comparison.chosen_differences(shared, **chosen),
        lambda page: [
            _disagreement(*row) for row in comparison.reveal_differences(request.user, page)
        ],
    )


def _relation_disagreement(document: Document, found: comparison.Difference) -> dict[str, Any]:
    first, second = map(shapes.shown, found.versions)
    raters = found.shared.raters
    return {"document": document.pk, "raters": raters, "first": first, "second": second}


@operation(RelationDisagreement, paged=True, query=FigureChoice)
def list_relation_disagreements(request: Request, pk: int, **chosen: Any) -> Window:
    """List the relations that count against a figure.

    You are never handed a document on which you have seen these.
    """
    shared = comparison.shared_relations(set_of(pk), request.user)
    return Window.over(
        comparison.chosen_differences(shared, **chosen),
        lambda page: [
            _relation_disagreement(*row)
            for row in comparison.reveal_differences(request.user, page)
        ],
    )
