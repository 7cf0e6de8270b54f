"""Runs of the pipeline: planning, starting, following and resuming one."""

from dataclasses import asdict, replace
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from kg import jobs
from kg.models import Job
from kg.views.api.jobs import JobState, started, starts_job
from mlpipeline import config, planning
from mlpipeline.choices import Choices
from mlpipeline.models import StageRun
from mlpipeline.recipes import PRESETS, RECIPES
from mlpipeline.runs import can_resume, create_run, resume_run
from mlpipeline.stages import TITLES
from termloom.accounts.access import Request
from termloom.accounts.models import Role
from termloom.api import inputs
from termloom.api.operations import operation
from termloom.api.paging import Rows

_SCALAR = {"oneOf": [{"type": kind} for kind in ("string", "number", "boolean")]}


@extend_schema_field(_SCALAR)
class _SettingValue(serializers.CharField):
    """Taken as text, the way that the command line and the pages give it."""

    def to_internal_value(self, data: Any) -> str:
        return super().to_internal_value(str(data).lower() if isinstance(data, bool) else data)

    def to_representation(self, value: Any) -> Any:
        return value


def settings_field(**options: Any) -> serializers.DictField:
    return serializers.DictField(
        child=_SettingValue(allow_blank=True), help_text='Such as {"tagger.steps": 300}.', **options
    )


def _sources() -> serializers.ListField:
    return serializers.ListField(
        child=inputs.number(), allow_null=True, required=False, help_text="Ids, or null for all."
    )


def _switch(help_text: str) -> serializers.BooleanField:
    return serializers.BooleanField(required=False, help_text=help_text)


class RunChoices(inputs.Input):
    recipe = serializers.ChoiceField(list(RECIPES), required=False)
    settings = settings_field(source="overrides", required=False)
    corpora = _sources()
    vocabularies = _sources()
    gold_sets = _sources()
    until = serializers.ChoiceField(list(TITLES.items()), required=False)
    redo = serializers.ChoiceField(["", *TITLES], required=False, help_text="And all later stages.")
    retrain = _switch("The models also learn from the decisions made so far.")
    keep_models = _switch("Use the live run's models, and process only what is new.")
    force = _switch("Go live even if the result looks worse.")


class Step(serializers.Serializer):
    name = serializers.CharField()
    title = serializers.CharField()
    action = serializers.CharField(help_text="Whether it would run, be extended or be reused.")
    seconds = serializers.FloatField()


class Plan(serializers.Serializer):
    steps = Step(many=True)
    seconds = serializers.FloatField()
    is_measured = serializers.BooleanField(help_text="The estimate rests on earlier runs here.")


class Stage(serializers.ModelSerializer):
    report = serializers.DictField(help_text="Its metrics, losses and cleaning counts.")

    class Meta:
        model = StageRun
        fields = ["id", "name", "reused", "started_at", "seconds", "report"]


class RunDetail(serializers.Serializer):
    job = JobState()
    choices = RunChoices()
    stages = Stage(many=True, help_text="Those that have started.")
    seconds_left = serializers.FloatField(allow_null=True, help_text="Of the whole run.")
    can_resume = serializers.BooleanField()
    comparison = serializers.IntegerField(allow_null=True, help_text="With the graph before it.")


class Method(serializers.Serializer):
    recipe = serializers.ChoiceField(list(RECIPES), default="default")
    preset = serializers.ChoiceField(list(PRESETS), default="compact")


class Setting(serializers.Serializer):
    key = serializers.CharField()
    value = _SettingValue(allow_null=True)
    meaning = serializers.CharField()


class Settings(serializers.Serializer):
    settings = Setting(many=True)


def run_of(pk: int) -> Job:
    return get_object_or_404(Job, pk=pk, kind="run")


@operation(JobState, paged=True)
def list_runs(request: Request) -> Rows:
    """List the runs, newest first."""
    jobs.notice_interruptions()
    return Rows(Job.objects.filter(kind="run").select_related("author"), ["-pk"])


@operation(Settings, query=Method)
def get_settings(request: Request, recipe: str, preset: str) -> dict[str, Any]:
    """Every setting, with its meaning and its value under a recipe and a preset."""
    described = config.resolve(recipe, {"preset": preset}).described()
    return {"settings": [{"key": k, "value": v, "meaning": text} for k, v, text in described]}


@operation(Plan, role=Role.ADMIN, body=RunChoices, reads_only=True)
def plan_run(request: Request, **given: Any) -> planning.Plan:
    """What a run would do and reuse, and how long it would take. Nothing is started."""
    return planning.plan(replace(Choices.of_live_run(), **given))


@starts_job(role=Role.ADMIN, body=RunChoices)
def start_run(request: Request, **given: Any) -> Job:
    """Start a run.

    The recipe, settings and sources that you leave out are the live run's. So `{}` is a rerun,
    and `{"retrain": true}` is the Retrain button. The setting `preset` chooses the base models.
    """
    choices = replace(Choices.of_live_run(), **given)
    return started(create_run(**asdict(choices), author=request.user))


@operation(RunDetail)
def get_run(request: Request, pk: int) -> dict[str, Any]:
    """A run with its stages. Its id is its job's, by which it is cancelled and its log is read."""
    jobs.notice_interruptions()
    job = run_of(pk)
    return {
        "job": job,
        "choices": Choices(**job.arguments),
        "stages": job.stages.order_by("pk"),
        "seconds_left": planning.seconds_left(job),
        "can_resume": can_resume(job),
        "comparison": job.comparisons.order_by("pk").values_list("pk", flat=True).first(),
    }


@starts_job(role=Role.ADMIN)
def resume(request: Request, pk: int) -> Job:
    """Resume the newest run at its first unfinished stage."""
    return started(resume_run(run_of(pk), request.user))
