"""The list of runs, starting one, and a run's stages and charts."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST
from django.views.decorators.vary import vary_on_headers

from kg import jobs
from kg.graph import store
from kg.models import Job
from kg.views import inputs
from kg.views.jobs import start, watch
from mlpipeline import config
from mlpipeline.lineage import judgements_since_training
from mlpipeline.models import StageRun
from mlpipeline.ner.cleaning import DISCOVERY_RULES, PERMUTATION, SEED_RULES
from mlpipeline.runs import create_run, latest_arguments
from mlpipeline.stages import TITLES
from termloom.accounts.access import Request, role_required
from termloom.accounts.models import Role

LISTED_RUNS = 50


def runs(request: Request) -> HttpResponse:
    jobs.notice_interruptions()
    recipe, overrides = latest_arguments()
    context = {
        "runs": Job.objects.filter(kind="run")
        .select_related("author")
        .order_by("-pk")[:LISTED_RUNS],
        "version": store.live_version(),
        "recipes": config.RECIPES,
        "recipe": recipe,
        "assignments": "\n".join(f"{key}={value}" for key, value in overrides.items()),
        "settings": config.resolve().described(),
        "untrained": judgements_since_training(),
    }
    return render(request, "mlpipeline/runs.html", context)


@require_POST
@role_required(Role.ADMIN)
def start_run(request: Request) -> HttpResponse:
    recipe, overrides = latest_arguments()
    if "recipe" in request.POST:
        recipe = inputs.text(request.POST, "recipe")
        overrides = config.parse_assignments(inputs.text(request.POST, "settings").splitlines())
    return start(
        create_run(recipe, overrides, retrain="retrain" in request.POST, author=request.user)
    )


@vary_on_headers("HX-Request")
def run(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk, kind="run")
    records = {record.name: record for record in StageRun.objects.filter(job=job)}
    reports = {name: record.report for name, record in records.items()}
    scorer = reports.get("scorer", {}) | reports.get("grouping", {})
    charts = {
        "curve": scorer.get("curve"),
        "threshold": scorer.get("threshold"),
        "losses": {name: r["losses"] for name, r in reports.items() if r.get("losses")},
    }
    return watch(
        request,
        pk,
        "mlpipeline/_run_status.html",
        "mlpipeline/run.html",
        stages=[(title, records.get(name)) for name, title in TITLES.items()],
        estimate=scorer.get("estimate on held-out concepts"),
        charts=charts,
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
            ("Seeds set aside", rules("matching", "seeds set aside", SEED_RULES)),
            ("Predictions dropped", rules("discovery", "dropped", for_new | DISCOVERY_RULES)),
        ],
        "annotator": reports.get("annotator", {}).get("most vetoed"),
        "is_live": (live := store.live_version()) and live.job_id == job.pk,
    }
    return render(request, "mlpipeline/cleaning.html", context)
