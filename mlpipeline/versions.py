"""What admins do with the versions that the database keeps. Each is named by its run's id."""

from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from curation import replay
from kg import jobs
from kg.errors import UserError
from kg.graph import store
from kg.models import Graph, GraphVersion, Job
from mlpipeline import comparing, pruning, publishing
from mlpipeline.publishing import Action, changing_versions
from termloom.accounts.access import require_unless_command
from termloom.accounts.models import Role, User

ROLES = ("held", "live", "previous")


def kept() -> dict[str, GraphVersion]:
    """By role, those that there are."""
    graph = Graph.objects.select_related(*(f"{role}__job" for role in ROLES)).get()
    return {role: version for role in ROLES if (version := getattr(graph, role))}


def _in_role(role: str, run: int | None) -> GraphVersion:
    """Naming the run makes a second click, or a stale page, harmless."""
    version = kept().get(role)
    if version is None:
        raise UserError(_("There is no {role} version.").format(role=_(role)))
    if run not in (None, version.job_id):
        raise UserError(
            _("The {role} version is that of run {other}, not of run {run}.").format(
                role=_(role), other=version.job_id, run=run
            )
        )
    return version


def _create(role: str, run: int | None, author: User | None, title: str, function: Any) -> Job:
    require_unless_command(author, Role.ADMIN)
    run = _in_role(role, run).job_id
    return jobs.create("version", f"{title} run {run}", function, author, run=run)


def create_rollback(run: int | None = None, author: User | None = None) -> Job:
    """A job that makes the previous version live again, with every decision made since."""
    return _create("previous", run, author, "Roll back to", roll_back)


def create_approval(run: int | None = None, author: User | None = None) -> Job:
    """A job that publishes the held version, with every decision made while it waited."""
    return _create("held", run, author, "Publish", approve)


def create_discard(run: int | None = None, author: User | None = None) -> Job:
    """A job that deletes the held version."""
    return _create("held", run, author, "Discard", discard)


def _switch(reporter: jobs.Reporter, role: str, run: int, action: str) -> dict[str, Any]:
    reporter.step(gettext_noop("Apply the latest decisions"))
    with changing_versions():
        version = _in_role(role, run)
        publishing.go_live(reporter, version, action, reporter.job.author)
        report = publishing.report_on(version)
    pruning.prune_artifacts(reporter)
    return {"live_run": run} | {name.replace(" ", "_"): value for name, value in report.items()}


def roll_back(reporter: jobs.Reporter, run: int) -> dict[str, Any]:
    return _switch(reporter, "previous", run, Action.RESTORED)


def approve(reporter: jobs.Reporter, run: int) -> dict[str, Any]:
    return _switch(reporter, "held", run, Action.APPROVED)


def discard(reporter: jobs.Reporter, run: int) -> dict[str, Any]:
    reporter.step(gettext_noop("Delete the version"))
    with changing_versions(), store.graph_lock():
        _in_role("held", run)
        publishing.drop_held(Action.DISCARDED, reporter.job.author)
    pruning.prune_artifacts(reporter)
    return {"discarded_run": run}


def _pair(old: int, new: int) -> tuple[GraphVersion, GraphVersion]:
    by_run = {version.job_id: version for version in kept().values()}
    if old == new or not {old, new} <= by_run.keys():
        runs = ", ".join(map(str, sorted(by_run))) or "none"
        raise UserError(
            _("Choose two of the runs whose versions are kept: {runs}.").format(runs=runs)
        )
    return by_run[old], by_run[new]


def create_comparison(old: int, new: int, author: User | None = None) -> Job:
    """A job that compares two kept versions afresh. Its result names the `comparison`."""
    require_unless_command(author, Role.CURATOR)
    _pair(old, new)
    title = f"Compare run {old} with run {new}"
    return jobs.create("version", title, compare, author, old=old, new=new)


def compare(reporter: jobs.Reporter, old: int, new: int) -> dict[str, Any]:
    reporter.step(gettext_noop("Compare"))
    pruning.wait_until_done()
    with changing_versions():
        pair = _pair(old, new)
        for version in pair:
            if version.pk != store.live_version_id():
                replay.bring_up_to_date(reporter, version)
        found = comparing.compare(*pair)
    pruning.prune_artifacts(reporter)
    changes = {kind.replace(" ", "_"): count for kind, count in found.changes.items()}
    return {"comparison": found.pk, **changes, "scores": found.scores, "notes": found.objections}


def objections_to(reporter: jobs.Reporter, version: GraphVersion, force: bool = False) -> list[str]:
    """Compare a run's new version with the live one: this is the gate."""
    replay.bring_up_to_date(reporter, version)
    objections = comparing.compare(store.live_version(), version).objections
    if force and objections:
        reporter.log(f"Going live as asked, despite this: {' '.join(objections)}")
    return [] if force else objections
