"""The trained models, and each one's record and training data."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from curation import history
from kg.views import inputs
from mlpipeline import lineage, provenance
from mlpipeline.stages.tables import MODEL_FOLDER
from termloom.accounts.access import Request
from termloom.content_policy import with_inline_styles

LISTED = 50


def models(request: Request) -> HttpResponse:
    live, offset = lineage.live_run(), inputs.number(request.GET, "from")
    trained = provenance.trained_models().filter(reused=False).select_related("job")
    found = list(trained.order_by("-pk")[offset : offset + LISTED + 1])
    store = lineage.artifact_store()
    context = {
        "models": [(model, store.get(model.artifact)) for model in found[:LISTED]],
        "live": set(lineage.keys_of(live.pk).values()) if live else set(),
        "next": offset + LISTED if found[LISTED:] else None,
    }
    return render(request, "mlpipeline/models.html", context)


@with_inline_styles
def model(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(provenance.trained_models(), pk=pk)
    artifact = lineage.artifact_store().get(found.artifact)
    first = provenance.trained_models().filter(artifact=found.artifact, reused=False, pk__lte=pk)
    context = {
        "model": found,
        "record": found.model_record,
        "trained_in": (first.order_by("pk").last() or found).job,
        "artifact": artifact,
        "folder": artifact and artifact.folder / (MODEL_FOLDER if "steps" in found.report else ""),
        "charts": {"losses": {found.name: found.report["losses"]}}
        if found.report.get("losses")
        else None,
    }
    return render(request, "mlpipeline/model.html", context)


def training_data(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(provenance.trained_models(), pk=pk)
    offset = inputs.number(request.GET, "from")
    data = provenance.training_data(found, offset, LISTED + 1)
    context = {
        "model": found,
        "data": data and {name: rows[:LISTED] for name, rows in data.items()},
        "next": offset + LISTED if data and any(rows[LISTED:] for rows in data.values()) else None,
    }
    return render(request, "mlpipeline/training_data.html", context)


def decisions_used(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(provenance.trained_models(), pk=pk)
    judgements = provenance.decisions_used(found, request.user)
    if before := inputs.number(request.GET, "before"):
        judgements = judgements.filter(pk__lt=before)
    lines = history.lines(judgements, request.user, LISTED + 1)
    context = {
        "model": found,
        "lines": lines[:LISTED],
        "before": lines[LISTED - 1].judgement.pk if lines[LISTED:] else None,
    }
    return render(request, "mlpipeline/decisions_used.html", context)
