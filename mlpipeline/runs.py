"""Starting a run of the pipeline, and what a run does."""

from typing import Any

from django.db import IntegrityError, transaction

from curation import log
from curation.models import Judgement
from kg import jobs
from kg.errors import UserError
from kg.models import Graph, Job, Source
from mlpipeline import config
from mlpipeline.publishing import publish
from mlpipeline.runner import Runner
from mlpipeline.sources import SOURCES
from mlpipeline.stages import PUBLISH, STAGES, TITLES
from termloom.accounts.models import User


def create_run(
    recipe: str = "default",
    overrides: config.Overrides | None = None,
    *,
    until: str = PUBLISH,
    retrain: bool = False,
    author: User | None = None,
) -> Job:
    """A queued run. With `retrain`, its models also learn from the decisions made so far."""
    config.resolve(recipe, overrides)
    if until not in TITLES:
        raise UserError(f"'{until}' is not one of: {', '.join(TITLES)}.")
    if not Source.objects.visible().filter(kind=Source.Kind.VOCABULARY).exists():
        raise UserError("A run needs seed terms. Import a vocabulary first.")
    jobs.notice_interruptions()
    try:
        with transaction.atomic():
            if retrain:
                Graph.objects.update(training_position=log.position())
            title = f"{'Retrain' if retrain else 'Run'}, {recipe} recipe"
            return jobs.create(
                "run", title, run, author, recipe=recipe, overrides=overrides or {}, until=until
            )
    except IntegrityError as error:
        raise UserError(
            "A run is in progress. Wait for it, or cancel it on the Runs page."
        ) from error


def run(
    reporter: jobs.Reporter, recipe: str, overrides: config.Overrides, until: str
) -> dict[str, Any]:
    runner = Runner(reporter, config.resolve(recipe, overrides))
    runner.read_sources(*SOURCES)
    result: dict[str, Any] = {"run": reporter.job.pk, "reached": until, "notes": []}
    for name in STAGES:
        if note := runner.run(name).report.get("note"):
            result["notes"].append(note)
        if name == until:
            return result
    with runner.recording(PUBLISH, TITLES[PUBLISH]) as record:
        record.report = publish(reporter, runner.made, runner.settings.grouping.vocabulary_types)
    return result | {name.replace(" ", "_"): value for name, value in record.report.items()}


def latest_arguments() -> tuple[str, config.Overrides]:
    """The recipe and overrides of the run that made the live graph."""
    live = Graph.objects.select_related("live__job").get().live
    return (
        (live.job.arguments["recipe"], live.job.arguments["overrides"]) if live else ("default", {})
    )


def judgements_since_training() -> int:
    newer = Judgement.objects.filter(pk__gt=Graph.objects.get().training_position)
    return newer.filter(undoes=None, undone_by=None).count()
