"""The annotation editor's page, and the requests that its script sends."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from pydantic import ValidationError

from curation.gold import editing, handout, hints
from curation.models import GoldSet, Rating
from curation.views.gold.excerpts import excerpt
from kg.errors import UserError
from kg.graph import ledger, search, store
from kg.views import inputs
from termloom.accounts.access import Request

CONCEPT_CHOICES = 6
REFUSED, TRY_AFTER_REOPENING = 409, 423


@require_POST
def next_passage(request: Request, pk: int) -> HttpResponse:
    return _go_on(request, get_object_or_404(GoldSet, pk=pk))


def _go_on(request: Request, gold_set: GoldSet) -> HttpResponse:
    if rating := handout.next_rating(request.user, gold_set):
        return redirect(rating)
    messages.success(request, gettext("There is nothing more for you to annotate in this set."))
    return redirect(gold_set)


def _state(rating: Rating) -> dict[str, Any]:
    return {
        "revision": rating.revision,
        "marks": rating.rows,
        "dismissed": rating.dismissed,
        "relations": rating.relation_rows,
    }


@never_cache
def editor(request: Request, key: UUID) -> HttpResponse:
    rating = editing.own_rating(request.user, key)
    passage, gold_set = rating.passage, rating.rater.gold_set
    document = passage.gold_document.document
    data = _state(rating) | {
        "key": rating.key,
        "url": reverse("gold_edit", args=[key]),
        "text": document.text[passage.start : passage.end],
        "offset": passage.start,
        "titleEnd": document.title_length,
        "language": document.language,
        "labels": gold_set.labels,
        "symmetric": sorted(gold_set.symmetric_names),
        "overlaps": gold_set.allows_overlaps,
        "suggestions": [mark[:4] for mark in hints.suggestions(rating)],
        "labelledElsewhere": list(hints.labelled_elsewhere(rating).items()),
        "place": rating.place,
        "finished": bool(rating.finished_at),
    }
    context = {
        "set": gold_set,
        "rating": rating,
        "document": document,
        "data": data,
        "passages": []
        if passage.is_whole_document
        else list(passage.gold_document.passages.order_by("start").values_list("pk", flat=True)),
        "may_reopen": rating.finished_at and editing.may_reopen(rating),
    }
    if result := hints.practice_result(rating):
        context["score"], wrong = result
        context["mistakes"] = [
            excerpt(document.text, *([s] if s else [] for s in p)) for p in wrong
        ]
    return render(request, "gold/editor.html", context)


@require_POST
def edit(request: Request, key: UUID) -> HttpResponse:
    """Answers with the revision, and with all the marks if the sender's copy may be behind."""
    try:
        rating = editing.edit(request.user, key, editing.Changes.model_validate_json(request.body))
    except (UserError, ValidationError) as error:
        problem = str(error) if isinstance(error, UserError) else gettext("That edit is not valid.")
        status = TRY_AFTER_REOPENING if isinstance(error, editing.Finished) else REFUSED
        state = _state(editing.own_rating(request.user, key))
        return JsonResponse(state | {"problem": problem}, status=status)
    in_step = str(rating.revision) == request.GET.get("expect")
    return JsonResponse({"revision": rating.revision} if in_step else _state(rating))


@require_POST
def finish(request: Request, key: UUID) -> HttpResponse:
    revision, empty = inputs.number(request.POST, "revision"), bool(request.POST.get("no_entities"))
    rating = editing.finish(request.user, key, revision, no_entities=empty)
    return redirect(rating) if rating.practice_id else _go_on(request, rating.rater.gold_set)


@require_POST
def reopen(request: Request, key: UUID) -> HttpResponse:
    return redirect(editing.reopen(request.user, key))


def concepts(request: Request) -> HttpResponse:
    query, version = inputs.text(request.GET, "q"), store.live_version_id()
    hits = search.search(version, query, CONCEPT_CHOICES) if version and query else []
    found = [[ledger.curie(hit.state.concept_id), hit.state.preferred.text] for hit in hits]
    return JsonResponse({"concepts": found})
