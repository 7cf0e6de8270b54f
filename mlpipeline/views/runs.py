"""The list of runs, starting one, and a run's stages and charts."""

from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django.views.decorators.vary import vary_on_headers

from kg import jobs
from kg.errors import UserError
from kg.graph import store
from kg.models import Job
from kg.views import inputs
from kg.views.jobs import start, watch
from mlpipeline import lineage, planning, provenance, versions
from mlpipeline.choices import Choices, names_of
from mlpipeline.models import Run, StageRun
from mlpipeline.ner.cleaning import DISCOVERY_RULES, PERMUTATION, SEED_RULES
from mlpipeline.runs import can_resume, create_run, resume_run
from mlpipeline.stages import TITLES
from mlpipeline.views.run_form import SOURCES, RunForm
from termloom.accounts.access import Request, role_required
from termloom.accounts.models import Role
from termloom.content_policy import with_inline_styles

LISTED_RUNS = 50


def _planned(form: RunForm) -> dict[str, Any]:
    try:
        return {"form": form, "plan": planning.plan(form.choices())}
    except UserError as error:
        return {"form": form, "obstacle": error}


def _retraining() -> Choices:
    return replace(Choices.of_live_run(), retrain=True)


def _runs_page(request: Request, form: RunForm, error: UserError | None = None) -> HttpResponse:
    jobs.notice_interruptions()
    listed = Job.objects.filter(kind="run").order_by("-pk")
    if before := inputs.number(request.GET, "before"):
        listed = listed.filter(pk__lt=before)
    found, kept = list(listed[: LISTED_RUNS + 1]), versions.kept()
    context: dict[str, Any] = {
        "runs": found[:LISTED_RUNS],
        "before": found[LISTED_RUNS - 1].pk if found[LISTED_RUNS:] else None,
        "latest": lineage.latest_run(),
        "roles": {version.job_id: role for role, version in kept.items()},
        "kept": kept,
        "untrained": lineage.judgements_since_training(),
        "worker_is_alive": jobs.worker_is_alive(),
        "error": error,
    }
    if request.user.is_admin:
        context |= _planned(form)
        if context["untrained"]:
            with suppress(UserError):  # Pressing the button says what is wrong.
                context["retraining"] = planning.plan(_retraining())
    return render(request, "mlpipeline/runs.html", context, status=400 if error else 200)


def runs(request: Request) -> HttpResponse:
    like = inputs.number(request.GET, "like")
    source = get_object_or_404(Job, pk=like, kind="run") if like else lineage.live_run()
    return _runs_page(request, RunForm(None, Choices.of(source)))


@require_POST
@role_required(Role.ADMIN)
def plan(request: Request) -> HttpResponse:
    context = _planned(RunForm(request.POST, Choices())) | {"is_update": True}
    return render(request, "mlpipeline/_plan.html", context)


@require_POST
@role_required(Role.ADMIN)
def start_run(request: Request) -> HttpResponse:
    form = RunForm(request.POST, Choices())
    try:
        return start(create_run(**asdict(form.choices()), author=request.user))
    except UserError as error:
        return _runs_page(request, form, error)


@require_POST
def retrain(request: Request) -> HttpResponse:
    return start(create_run(**asdict(_retraining()), author=request.user))


@require_POST
def resume(request: Request, pk: int) -> HttpResponse:
    return start(resume_run(get_object_or_404(Job, pk=pk, kind="run"), request.user))


@vary_on_headers("HX-Request", "HX-Target")
@with_inline_styles
def run(request: Request, pk: int) -> HttpResponse:
    jobs.notice_interruptions()
    job = get_object_or_404(Job, pk=pk, kind="run")
    if request.htmx.target == "run-brief":
        return watch(
            request, pk, "kg/_job_status.html", "", seconds_left=planning.seconds_left(job)
        )
    records = {record.name: record for record in StageRun.objects.filter(job=job)}
    reports = {name: record.report for name, record in records.items()}
    merging = reports.get("scorer", {}) | reports.get("grouping", {})
    charts = {
        "curve": merging.get("curve"),
        "threshold": merging.get("threshold"),
        "losses": {name: r["losses"] for name, r in reports.items() if r.get("losses")},
    }
    choices, details = Choices(**job.arguments), Run.objects.filter(job=job).first()
    estimates = details.estimates if details else {}
    planned = choices.stages if job.status != Job.Status.FINISHED else []
    trained = set(provenance.trained_models().filter(job=job).values_list("name", flat=True))
    return watch(
        request,
        pk,
        "mlpipeline/_run_status.html",
        "mlpipeline/run.html",
        stages=[
            (TITLES[name], records.get(name), estimates.get(name), name in trained)
            for name in TITLES
            if name in records or name in planned
        ],
        details=details,
        seconds_left=planning.seconds_left(job),
        estimate=merging.get("estimate on held-out concepts"),
        relation_scores=reports.get("relations", {}).get("relation_scores"),
        translation_rates=reports.get("translation", {}).get("translation_rates"),
        charts=charts,
        choices=choices,
        sources=[
            (label, "; ".join(names_of(what, ids)) or _("none"))
            for what, label in SOURCES.items()
            if (ids := getattr(choices, what)) is not None
        ],
        can_resume=can_resume(job),
        role=next((role for role, v in versions.kept().items() if v.job_id == pk), None),
        comparison=job.comparisons.order_by("pk").first(),
    )


def cleaning(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk, kind="run")
    reports = dict(StageRun.objects.filter(job=job).values_list("name", "report"))

    def rules(stage: str, counted: str, described: dict[str, str]) -> list[tuple]:
        report = reports.get(stage, {})
        counts, examples = report.get(counted, {}), dict(report.get("examples", ()))
        return [(n, text, counts.get(n, 0), examples.get(n, ())) for n, text in described.items()]

    for_new = {name: text for name, text in SEED_RULES.items() if name != PERMUTATION}
    context = {
        "job": job,
        "tables": [
            (_("Seeds set aside"), rules("matching", "seeds set aside", SEED_RULES)),
            (_("Predictions dropped"), rules("discovery", "dropped", for_new | DISCOVERY_RULES)),
        ],
        "annotator": reports.get("annotator", {}).get("most vetoed"),
        "is_live": (live := store.live_version()) and live.job_id == job.pk,
    }
    return render(request, "mlpipeline/cleaning.html", context)
