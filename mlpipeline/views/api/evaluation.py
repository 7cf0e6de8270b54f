"""Cross-validation on a gold set, and the scoring of silver labels."""

from typing import Any

from rest_framework import serializers

from curation.views.api.gold.sets import set_of
from kg.models import Job
from kg.views.api.jobs import started, starts_job
from mlpipeline import cross_validation, silver_labels, validation_reports
from mlpipeline.views.api.runs import settings_field
from mlpipeline.views.evaluation import shown_to, validation_of
from termloom.accounts.access import Request
from termloom.accounts.models import Role
from termloom.api import inputs
from termloom.api.operations import operation
from termloom.api.paging import Window


class NewValidation(inputs.Input):
    settings = settings_field(default=dict)
    folds = inputs.number(2, cross_validation.MOST_FOLDS, default=5)
    splits = inputs.optional_text(help_text="Or the ids to score, a fold a line.")


class SilverSources(inputs.Input):
    vocabularies = serializers.ListField(child=inputs.number(), default=list)
    gold_sets = serializers.ListField(child=inputs.number(), default=list)


class Validation(serializers.Serializer):
    folds = serializers.ListField(child=serializers.DictField(), help_text="Those that finished.")
    mean = serializers.DictField(required=False)
    deviation = serializers.DictField(required=False)
    pooled = serializers.DictField(required=False)


class MistakeChoice(inputs.Input):
    fold = inputs.number(0, default=0)
    kind = serializers.ChoiceField(["", *validation_reports.MISTAKES], default="")
    type = serializers.CharField(default="", source="label", help_text="A label of the set.")


class TaggerMistake(serializers.Serializer):
    fold = serializers.IntegerField()
    document = serializers.IntegerField()
    kind = serializers.CharField()
    predicted = serializers.ListField(allow_null=True, help_text="Start, end and label.")
    gold = serializers.ListField(allow_null=True)


@starts_job(role=Role.ADMIN, body=NewValidation)
def start_validation(request: Request, pk: int, settings: dict[str, Any], **folds: Any) -> Job:
    """Freeze a gold set and cross-validate the tagger on it."""
    return started(
        cross_validation.create_validation(set_of(pk), settings, author=request.user, **folds)
    )


@starts_job(role=Role.ADMIN)
def resume_validation(request: Request, pk: int) -> Job:
    """Go on with the folds that a cross-validation did not finish."""
    return started(cross_validation.resume(validation_of(pk)))


@operation(Validation)
def get_validation(request: Request, pk: int) -> dict[str, Any]:
    """A cross-validation's precision, recall and F1, by fold and label."""
    return validation_reports.report_on(validation_of(pk))


@operation(TaggerMistake, role=Role.CURATOR, paged=True, query=MistakeChoice)
def list_validation_errors(request: Request, pk: int, **chosen: Any) -> Window:
    """List a cross-validation's errors, except in texts that you have yet to rate."""
    job = validation_of(pk)

    def present(page: list[Any]) -> list[Any]:
        return [each._replace(document=own.pk) for each, own in shown_to(request.user, job, page)]

    return Window.over(list(validation_reports.mistakes(job, **chosen)), present)


@starts_job(role=Role.CURATOR, body=SilverSources)
def score_silver(request: Request, pk: int, **chosen: list[int]) -> Job:
    """Score the silver labels of vocabularies, or of other sets' entities, against a gold set."""
    return started(silver_labels.create_scoring(set_of(pk), author=request.user, **chosen))
