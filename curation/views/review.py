"""A queue's deck of cards. The browser holds a few, so the next is there before it is needed."""

from collections.abc import Sequence
from typing import Any

from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from curation import history, log, queue, reviewing
from curation.answering import Details, latest_answer
from curation.kinds import KINDS, Kind, kind_of
from curation.models import ReviewItem
from curation.terms import boundaries
from kg import database
from kg.models import SemanticType, Source
from kg.views import inputs
from termloom.accounts.access import Request, role_required
from termloom.accounts.models import Role, User

DECK_SIZE = 3
LANGUAGES = {"en": "English", "zh": "Chinese"}


def _kind(name: str) -> Kind:
    if name not in KINDS:
        raise Http404
    return KINDS[name]


def _filters(data: QueryDict) -> queue.Filters:
    chosen = {name: inputs.text(data, name) for name in ("type", "language", "band")}
    return queue.Filters(corpus=inputs.number(data, "corpus"), **chosen)


def _deal(
    kind: Kind, user: User, data: QueryDict, in_hand: Sequence[str] = ()
) -> tuple[int | None, list[queue.Item]]:
    return queue.deal(kind.name, user.pk, DECK_SIZE - len(in_hand), _filters(data), in_hand)


def _deck(
    kind: Kind, user: User, version: int | None, items: Sequence[queue.Item]
) -> dict[str, Any]:
    return {
        "kind": kind,
        "cards": [kind.build_card(user, version, item.subject, item) for item in items if version],
        "types": SemanticType.objects.all(),
        "open_items": queue.open_count(kind.name, version),
        "has_graph": bool(version),
    }


def _last(kind: Kind, judgement: int | None) -> dict[str, Any] | None:
    if judgement is None:
        return None
    brief = history.brief(judgement)
    return brief._asdict() | {"answer": kind.wording(brief.answer)}


@never_cache
@role_required(Role.CURATOR)
def review(request: Request, name: str = queue.PAIRS) -> HttpResponse:
    kind = _kind(name)
    version, items = _deal(kind, request.user, request.GET)
    context = _deck(kind, request.user, version, items) | {
        "kinds": [(each, queue.open_count(each.name, version)) for each in KINDS.values()],
        "filters": _filters(request.GET),
        "corpora": Source.objects.visible().filter(kind=Source.Kind.CORPUS),
        "languages": LANGUAGES.items(),
        "bands": ReviewItem.Band.choices if name == queue.PAIRS else [],
        "last": _last(kind, latest_answer(request.user, name)),
    }
    return render(request, "curation/review.html", context)


def _details(data: QueryDict) -> Details:
    document, start = inputs.numbers((data.get("place") or "0:0").partition(":")[::2])
    return Details(
        inputs.text(data, "type_name"),
        document,
        start,
        "only_here" in data,
        inputs.number(data, "moved_start"),
        inputs.number(data, "moved_end"),
        inputs.text(data, "comment"),
        inputs.text(data, "token"),
    )


@require_POST
def answer(request: Request) -> HttpResponse:
    data, user = request.POST, request.user
    subject, details = inputs.text(data, "subject"), _details(data)
    kind = kind_of(subject)
    in_hand = [
        held
        for held in data.getlist("in_hand")[: DECK_SIZE + 1]
        if held != subject and "\x00" not in held
    ]
    with database.writing():  # One commit for the answer and the next lease.
        judgement = kind.answer(user, subject, inputs.text(data, "answer"), details)
        dealt = _deal(kind, user, data, in_hand)
    context = _deck(kind, user, *dealt) | {"last": _last(kind, judgement)}
    return render(request, "curation/_dealt.html", context)


@require_POST
def undo_last(request: Request, name: str) -> HttpResponse:
    kind, user = _kind(name), request.user
    with log.deciding(user) as version:
        undone = reviewing.undo_last(user, name)
        subjects = [boundaries.question_of(each.subject) for each in undone]
        again = [
            item
            for item in queue.find(version, subjects[:1])
            if item.state == ReviewItem.State.OPEN
        ]
        _, others = _deal(kind, user, request.POST, [item.subject for item in again])
    context = _deck(kind, user, version, again + others) | {
        "undone": True,
        "last": _last(kind, latest_answer(user, name)),
    }
    return render(request, "curation/_dealt.html", context)
