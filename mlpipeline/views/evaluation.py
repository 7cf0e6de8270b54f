"""Evaluating on a gold set: cross-validation with its errors, and silver labels."""

from collections.abc import Sequence
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from curation.gold import blindness, marked
from curation.models import GoldSet
from curation.views.gold.excerpts import excerpt
from kg import jobs
from kg.models import Document, Job
from kg.views import inputs
from kg.views.jobs import start
from mlpipeline import config, cross_validation, silver_labels, validation_reports
from mlpipeline.choices import offered
from mlpipeline.recipes import Overrides
from mlpipeline.validation_reports import Mistake
from termloom.accounts.access import Request, role_required
from termloom.accounts.models import Role, User

RECENT_JOBS, PAGE_ROWS = 30, 50


def overrides_in(request: Request) -> Overrides:
    method = inputs.text(request.POST, "method")
    given = config.parse_assignments(inputs.text(request.POST, "settings").splitlines())
    return ({} if method in ("", "default") else {"method": method}) | given


def evaluation(request: Request, pk: int) -> HttpResponse:
    gold_set, known = get_object_or_404(GoldSet, pk=pk), offered()
    own = Job.objects.filter(arguments__gold_set_id=pk).order_by("-pk")
    context = {
        "set": gold_set,
        "vocabularies": known["vocabularies"],
        "others": {other: name for other, name in known["gold_sets"].items() if other != pk},
        "jobs": own.filter(kind__in=[cross_validation.KIND, silver_labels.KIND])[:RECENT_JOBS],
    }
    return render(request, "mlpipeline/evaluation.html", context)


@require_POST
@role_required(Role.ADMIN)
def start_validation(request: Request, pk: int) -> HttpResponse:
    gold_set, data = get_object_or_404(GoldSet, pk=pk), request.POST
    folds = inputs.number(data, "folds"), inputs.text(data, "splits")
    return start(
        cross_validation.create_validation(gold_set, overrides_in(request), *folds, request.user)
    )


@require_POST
@role_required(Role.CURATOR)
def score_silver(request: Request, pk: int) -> HttpResponse:
    chosen = [inputs.numbers(request.POST.getlist(name)) for name in ("vocabularies", "gold_sets")]
    gold_set = get_object_or_404(GoldSet, pk=pk)
    return start(silver_labels.create_scoring(gold_set, chosen[0], chosen[1], request.user))


def validation_of(pk: int) -> Job:
    jobs.notice_interruptions()
    return get_object_or_404(Job, pk=pk, kind=cross_validation.KIND)


@require_POST
@role_required(Role.ADMIN)
def resume_validation(request: Request, pk: int) -> HttpResponse:
    return start(cross_validation.resume(validation_of(pk)))


def _rows(figures: dict[str, Any]) -> list[tuple[str, bool, Any]]:
    """Each label, then each average."""
    labels = [(label, True, row) for label, row in figures["labels"].items()]
    return labels + [(name, False, figures[name]) for name in validation_reports.AVERAGES]


def validation(request: Request, pk: int) -> HttpResponse:
    job = validation_of(pk)
    report, version = validation_reports.report_on(job), validation_reports.version_of(job)
    context: dict[str, Any] = {
        "job": job,
        "version": version,
        "planned": len(job.arguments["folds"]),
    }
    if report["folds"]:
        spread, pooled = (
            {row[:2]: row[2] for row in _rows(report[name])} for name in ("deviation", "pooled")
        )
        context |= {
            "summary": [(*row, spread[row[:2]], pooled[row[:2]]) for row in _rows(report["mean"])],
            "folds": [(fold, _rows(fold)) for fold in report["folds"]],
        }
    return render(request, "mlpipeline/validation.html", context)


def shown_to(user: User, job: Job, found: Sequence[Mistake]) -> list[tuple[Mistake, Document]]:
    """A mistake shows the gold, so a rater gets none of a text that they have yet to finish."""
    documents = marked.documents_of(validation_reports.version_of(job).gold_set)
    placed = [(each, documents[each.document].document) for each in found]
    allowed = blindness.reveal(user, {document for _, document in placed})
    return [(each, document) for each, document in placed if document.pk in allowed]


@role_required(Role.CURATOR)
def validation_errors(request: Request, pk: int) -> HttpResponse:
    job, data = validation_of(pk), request.GET
    chosen: dict[str, Any] = {name: inputs.text(data, name) for name in ("label", "kind")}
    chosen["fold"] = inputs.number(data, "fold")
    found = list(validation_reports.mistakes(job, **chosen))
    page = Paginator(found, PAGE_ROWS).get_page(data.get("page"))
    rows = [
        (
            each,
            document,
            excerpt(document.text, *([s] if s else [] for s in (each.gold, each.predicted))),
        )
        for each, document in shown_to(request.user, job, list(page))
    ]
    context = {
        "job": job,
        "page": page,
        "rows": rows,
        "chosen": chosen,
        "kinds": validation_reports.MISTAKES,
        "labels": validation_reports.version_of(job).gold_set.label_names,
        "folds": range(1, len(job.arguments["folds"]) + 1),
    }
    return render(request, "mlpipeline/validation_errors.html", context)
