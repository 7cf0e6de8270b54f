"""The deck of synonym cards. The browser holds a few, so the next is there before it is needed."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from curation import history, log, queue
from curation.models import ReviewItem
from curation.synonyms.answers import ANSWERS, QUEUE, answer_pair, latest_answer
from curation.synonyms.cards import build_card
from kg import database
from kg.errors import UserError
from kg.models import SemanticType, Source
from kg.views import inputs
from termloom.accounts.access import Request, role_required
from termloom.accounts.models import Role, User

DECK_SIZE = 3
LANGUAGES = {"en": "English", "zh": "Chinese"}


def _filters(data: QueryDict) -> queue.Filters:
    chosen = {name: inputs.text(data, name) for name in ("type", "language", "band")}
    return queue.Filters(corpus=inputs.number(data, "corpus"), **chosen)


def _deal(
    request: Request, data: QueryDict, in_hand: Sequence[str] = ()
) -> tuple[int | None, list[queue.Item]]:
    return queue.deal(QUEUE, request.user.pk, DECK_SIZE - len(in_hand), _filters(data), in_hand)


def _deck(user: User, version: int | None, items: Sequence[queue.Item]) -> dict[str, Any]:
    cards = [build_card(user, version, item.subject, item) for item in items if version]
    return {
        "cards": cards,
        "open_pairs": queue.open_count(QUEUE, version),
        "has_graph": bool(version),
    }


@never_cache
@role_required(Role.CURATOR)
def review(request: Request) -> HttpResponse:
    context = _deck(request.user, *_deal(request, request.GET)) | {
        "filters": _filters(request.GET),
        "types": SemanticType.objects.all(),
        "corpora": Source.objects.visible().filter(kind=Source.Kind.CORPUS),
        "languages": LANGUAGES.items(),
        "bands": ReviewItem.Band.choices,
        "last": _last(latest_answer(request.user)),
    }
    return render(request, "curation/review.html", context)


def _last(judgement: int | None) -> dict[str, Any] | None:
    if judgement is None:
        return None
    left, right, answer, status = history.brief(judgement)
    return {"left": left, "right": right, "answer": ANSWERS[answer], "status": status}


@require_POST
def answer(request: Request) -> HttpResponse:
    data = request.POST
    subject = inputs.text(data, "subject")
    in_hand = [
        held
        for held in data.getlist("in_hand")[: DECK_SIZE + 1]
        if held != subject and "\x00" not in held
    ]
    with database.writing():  # One commit for the answer and the next lease.
        judgement = answer_pair(
            request.user,
            subject,
            inputs.text(data, "answer"),
            comment=inputs.text(data, "comment"),
            token=inputs.text(data, "token"),
        )
        dealt = _deal(request, data, in_hand)
    return render(
        request, "curation/_dealt.html", _deck(request.user, *dealt) | {"last": _last(judgement)}
    )


@require_POST
def undo_last(request: Request) -> HttpResponse:
    with log.deciding(request.user) as version:
        if (judgement := latest_answer(request.user)) is None:
            raise UserError("You have no answer to undo.")
        subjects = [undone.subject for undone in log.undo(request.user, judgement)]
        again = [
            item
            for item in queue.find(version, subjects[:1])
            if item.state == ReviewItem.State.OPEN
        ]
        _, others = _deal(request, request.POST, [item.subject for item in again])
    context = _deck(request.user, version, again + others) | {
        "undone": True,
        "last": _last(latest_answer(request.user)),
    }
    return render(request, "curation/_dealt.html", context)
