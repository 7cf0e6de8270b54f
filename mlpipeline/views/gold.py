"""Training on a gold set, and marking one with a machine, from the browser."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from curation.models import GoldSet
from kg.views import inputs
from kg.views.jobs import start
from mlpipeline.gold_training import create_training
from mlpipeline.predictions import create_prediction
from mlpipeline.views.evaluation import overrides_in
from termloom.accounts.access import Request, role_required
from termloom.accounts.models import Role


@require_POST
@role_required(Role.ADMIN)
def start_training(request: Request, pk: int) -> HttpResponse:
    overrides = overrides_in(request)
    gold_set, on_all = get_object_or_404(GoldSet, pk=pk), "all" in request.POST
    return start(create_training(gold_set, overrides, on_all=on_all, author=request.user))


@require_POST
@role_required(Role.CURATOR)
def start_prediction(request: Request, pk: int) -> HttpResponse:
    gold_set, machine = get_object_or_404(GoldSet, pk=pk), inputs.text(request.POST, "machine")
    return start(create_prediction(gold_set, machine, request.user))
