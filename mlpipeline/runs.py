"""Starting and resuming a run of the pipeline, and what a run does."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from typing import Any

from django.db import IntegrityError
from django.utils.translation import gettext as _

from curation import log
from kg import database, jobs
from kg.errors import UserError
from kg.graph import store
from kg.models import Graph, GraphVersion, Job
from mlpipeline import lineage, planning, pruning, publishing, versions
from mlpipeline.artifacts import Report
from mlpipeline.choices import Choices
from mlpipeline.models import Run, StageRun
from mlpipeline.recipes import Overrides
from mlpipeline.runner import Runner
from mlpipeline.sources import SOURCES
from mlpipeline.stages import PUBLISH, TITLES
from termloom.accounts.access import require_unless_command
from termloom.accounts.models import Role, User


@contextmanager
def _as_the_only_run(author: User | None) -> Iterator[None]:
    require_unless_command(author, Role.ADMIN)
    jobs.notice_interruptions()
    try:
        with database.writing():
            yield
    except IntegrityError as error:
        raise UserError(
            _("A run is in progress. Wait for it, or cancel it on the Runs page.")
        ) from error


def create_run(
    recipe: str = "default",
    overrides: Overrides | None = None,
    *,
    author: User | None = None,
    **others: Any,
) -> Job:
    """A queued run. `others` are the further fields of `Choices`."""
    choices = Choices(recipe, overrides or {}, **others)
    with _as_the_only_run(author):
        choices.check()
        if choices.retrain:
            Graph.objects.update(training_position=log.position())
        verb = "Retrain" if choices.retrain else "Update" if choices.keep_models else "Run"
        return jobs.create("run", f"{verb}, {recipe} recipe", run, author, **asdict(choices))


def can_resume(job: Job) -> bool:
    """Only the newest run can: the artifacts of older ones are pruned."""
    return job.status in Job.STOPPED and job == lineage.latest_run()


def resume_run(job: Job, author: User | None = None) -> Job:
    """Queue a cancelled, interrupted or failed run again, at its first unfinished stage."""
    with _as_the_only_run(author):
        if job != lineage.latest_run():
            raise UserError(_("Only the newest run can be resumed. Start a new one."))
        if not jobs.reopen(job):
            raise UserError(
                _("Run {run} is {status}, so there is nothing to resume.").format(
                    run=job.pk, status=_(job.status)
                )
            )
        jobs.Reporter(job).log(f"Resumed by {author.username if author else 'the command line'}.")
    return job


def run(reporter: jobs.Reporter, **arguments: Any) -> dict[str, Any]:
    choices, job = Choices(**arguments), reporter.job
    details = Run.objects.filter(job=job).first() or planning.details_for(choices, job.pk)
    steps = [step for step in planning.plan(choices, details).steps if step.seconds]
    details.nominal |= {step.name: step.nominal for step in steps}
    details.estimates = {step.name: step.seconds for step in steps}
    details.save()
    runner = Runner(reporter, choices.settings, details)
    runner.read_sources(*SOURCES, selection=choices.selection(details.training_position))
    result: dict[str, Any] = {"run": job.pk, "reached": choices.until, "notes": []}
    for name in choices.stages:
        if name != PUBLISH:
            report = runner.run(name).report
        else:
            with runner.recording(PUBLISH, TITLES[PUBLISH]) as record:
                report = record.report = _publish(runner, choices, record)
            result |= {key.replace(" ", "_"): report[key] for key in report if key != "note"}
        if "note" in report:
            result["notes"].append(report["note"])
    pruning.prune_artifacts(reporter)
    return result


def _publish(runner: Runner, choices: Choices, record: StageRun) -> Report:
    job, keys = runner.reporter.job, {name: each.key for name, each in runner.made.items()}
    # A resumed run may have been stopped with its version in place already.
    if not job.version_events.exists():
        with publishing.changing_versions():
            live = store.live_version()
            if live and planning.is_live_already(keys, choices):
                with store.graph_lock():
                    Run.objects.filter(job=job).update(same_as=live.job_id)
                    publishing.drop_held(publishing.Action.SUPERSEDED)
                record.reused = True
                return publishing.report_on(live) | {"outcome": "unchanged"}
        gate = partial(versions.objections_to, force=choices.force)
        publishing.publish(
            runner.reporter, runner.made, runner.settings.grouping.vocabulary_types, gate
        )
    with publishing.changing_versions():
        version = GraphVersion.objects.filter(job=job).first()
        if version is None:
            return {"outcome": "discarded"}
        report = publishing.report_on(version)
    if version.published_at:
        return report | {"outcome": "published"}
    objections = job.comparisons.earliest("pk").objections
    note = (
        f"Run {job.pk} was held for an admin, and the live graph was left as it was. "
        f"{' '.join(objections)}"
    )
    return report | {"outcome": "held", "objections": objections, "note": note}
