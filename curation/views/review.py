"""A queue's deck of cards. The browser holds a few, so the next is there before it is needed."""

from collections.abc import Sequence
from typing import Any

from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from curation import history, log, queue, reviewing
from curation.answering import Details, latest_answer
from curation.kinds import KINDS, kind_of, open_counts
from curation.leading import stream
from curation.models import Queue, ReviewItem
from curation.terms import boundaries
from curation.views.scopes import scope_in
from kg import database
from kg.models import SemanticType, Source
from kg.views import inputs
from termloom.accounts.access import Request, role_required
from termloom.accounts.models import Role, User

DECK_SIZE = 3
LANGUAGES = {"en": gettext_lazy("English"), "zh": gettext_lazy("Chinese")}


def _checked(name: str) -> str:
    """A queue's name, or the stream's."""
    if name not in (*KINDS, stream.NAME):
        raise Http404
    return name


def _filters(data: QueryDict) -> queue.Filters:
    chosen = {name: inputs.text(data, name) for name in ("type", "language", "band")}
    return queue.Filters(corpus=inputs.number(data, "corpus"), scope=scope_in(data), **chosen)


def _deal(
    name: str, user: User, data: QueryDict, in_hand: Sequence[str] = ()
) -> tuple[int | None, list[queue.Item]]:
    if name == stream.NAME:
        return stream.deal(user, DECK_SIZE - len(in_hand), in_hand)
    return queue.deal(name, user.pk, DECK_SIZE - len(in_hand), _filters(data), in_hand)


def _deck(
    name: str, user: User, version: int | None, items: Sequence[queue.Item]
) -> dict[str, Any]:
    kinds = [KINDS[item.queue] for item in items]
    return {
        "name": name,
        "cards": [
            (kind, kind.build_card(user, version, item.subject, item))
            for kind, item in zip(kinds, items, strict=True)
            if version
        ],
        "types": SemanticType.objects.all(),
        "open_items": None if name == stream.NAME else queue.open_count(name, version),
        "has_graph": bool(version),
    }


def _last(judgement: int | None) -> dict[str, Any] | None:
    if judgement is None:
        return None
    brief = history.brief(judgement)
    kind = kind_of(brief.subject)
    return brief._asdict() | {"answer": kind.wording(brief.answer), "queue": kind.name}


def _answered_in(name: str) -> str:
    return "" if name == stream.NAME else name


@never_cache
@role_required(Role.CURATOR)
def review(request: Request, name: str = queue.PAIRS) -> HttpResponse:
    version, items = _deal(_checked(name), request.user, request.GET)
    guided = Queue.objects.exclude(guidelines="").filter(name__startswith=_answered_in(name))
    context = _deck(name, request.user, version, items) | {
        "kind": KINDS.get(name),
        "queues": open_counts(version),
        "guidelines": [(KINDS[each.name], each.guidelines) for each in guided],
        "filters": _filters(request.GET),
        "corpora": Source.objects.visible().filter(kind=Source.Kind.CORPUS),
        "languages": LANGUAGES.items(),
        "bands": ReviewItem.Band.choices if name == queue.PAIRS else [],
        "last": _last(latest_answer(request.user, _answered_in(name))),
    }
    return render(request, "curation/review.html", context)


def details_in(data: QueryDict) -> Details:
    document, start = inputs.numbers((data.get("place") or "0:0").partition(":")[::2])
    return Details(
        inputs.text(data, "type_name"),
        document,
        start,
        "only_here" in data,
        inputs.number(data, "moved_start"),
        inputs.number(data, "moved_end"),
        inputs.text(data, "code") or inputs.text(data, "offered"),
        inputs.text(data, "comment"),
        inputs.text(data, "token"),
        relation=inputs.text(data, "relation"),
        correction=inputs.text(data, "correction"),
    )


@require_POST
@role_required(Role.CURATOR)
def answer(request: Request) -> HttpResponse:
    data, user = request.POST, request.user
    subject, details = inputs.text(data, "subject"), details_in(data)
    kind = kind_of(subject)
    name = stream.NAME if "stream" in data else kind.name
    in_hand = [
        held
        for held in data.getlist("in_hand")[: DECK_SIZE + 1]
        if held != subject and "\x00" not in held
    ]
    with database.writing():  # One commit for the answer and the next lease.
        judgement = kind.answer(user, subject, inputs.text(data, "answer"), details)
        dealt = _deal(name, user, data, in_hand)
    context = _deck(name, user, *dealt) | {"last": _last(judgement)}
    return render(request, "curation/_dealt.html", context)


@require_POST
def undo_last(request: Request, name: str) -> HttpResponse:
    user, answered_in = request.user, _answered_in(_checked(name))
    with log.deciding(user) as version:
        undone = reviewing.undo_last(user, answered_in)
        subjects = [boundaries.question_of(each.subject) for each in undone]
        again = [
            item
            for item in queue.find(version, subjects[:1])
            if item.state == ReviewItem.State.OPEN
        ]
        _, others = _deal(name, user, request.POST, [item.subject for item in again])
    context = _deck(name, user, version, again + others) | {
        "undone": True,
        "last": _last(latest_answer(user, answered_in)),
    }
    return render(request, "curation/_dealt.html", context)
