"""The review queues: dealing cards, answering them, and taking an answer back."""

from typing import Any

from django.http import Http404
from rest_framework import serializers

from curation import history, log, queue, reviewing
from curation.answering import Details
from curation.kinds import KINDS, Kind, kind_of, open_counts
from curation.leading import stream
from curation.models import Judgement, Queue, ReviewItem
from curation.synonyms import answers as synonyms
from curation.views.api.cards import Card, card_of
from curation.views.api.history import (
    Judgements,
    LogLine,
    Outcomes,
    line_of,
    lines_of,
    with_lines,
)
from curation.views.api.scopes import Scoped
from kg.graph import store
from termloom.accounts.access import Request
from termloom.accounts.models import Role, User
from termloom.api import inputs
from termloom.api.operations import each_of, operation
from termloom.api.paging import Window

MAX_HAND = 20
ANSWERS = list(dict.fromkeys(answer for kind in KINDS.values() for answer in kind.answers))


class QueueState(serializers.Serializer):
    name = serializers.ChoiceField(list(KINDS))
    question = serializers.CharField()
    answers = serializers.DictField(child=serializers.CharField(), help_text="With their meanings.")
    open = serializers.IntegerField()
    raters = serializers.IntegerField(help_text="How many must give the same answer.")
    guidelines = serializers.CharField()


class Raters(inputs.Input):
    raters = inputs.number(1, log.MAX_RATERS)


class Deal(Scoped):
    count = inputs.number(1, MAX_HAND, default=1)
    in_hand = inputs.texts(default=list, max_length=MAX_HAND, help_text="Subjects that you hold.")
    type = inputs.optional_text()
    corpus = inputs.number(required=False)
    language = inputs.optional_text()
    band = serializers.ChoiceField(ReviewItem.Band.choices, required=False)


class Hand(serializers.Serializer):
    cards = Card(many=True)
    open = serializers.IntegerField(help_text="Questions left in the queue.")


class Answer(inputs.Input):
    subject = serializers.CharField(max_length=100)
    answer = serializers.ChoiceField(ANSWERS, help_text="One of those that its queue lists.")
    comment = inputs.optional_text(max_length=log.MAX_COMMENT_LENGTH)
    type = inputs.optional_text(source="type_name", help_text="Of a new term or a boundary's term.")
    document = inputs.number(0, default=0, help_text="With `start`: a boundary card's sentence.")
    start = inputs.number(0, default=0)
    only_here = serializers.BooleanField(default=False, help_text="Holds for that sentence alone.")
    moved_start = inputs.number(0, default=0, help_text="With `moved_end`: the span for `moved`.")
    moved_end = inputs.number(0, default=0)
    code = inputs.optional_text(help_text="Of a mapping's entry; by default the first offered.")
    relation = inputs.optional_text(
        help_text="For `other`: the relation, or a reverse, that holds."
    )
    correction = inputs.optional_text(help_text="For `correct` to a translation: the right one.")


class KeyedAnswer(Answer):
    key = inputs.repeat_key(default="")


class Answers(inputs.Input):
    key = inputs.repeat_key(default="")
    items = serializers.ListField(child=Answer(), min_length=1, max_length=inputs.MAX_BATCH)


class GroupAnswers(inputs.Input):
    key = inputs.repeat_key()
    answers = serializers.DictField(
        child=serializers.ChoiceField(list(synonyms.ANSWERS)), help_text="By subject."
    )

    def validate_answers(self, answers: dict[str, str]) -> dict[str, str]:
        if not 0 < len(answers) <= reviewing.MOST_NEIGHBOURS:
            raise serializers.ValidationError(f"Give 1 to {reviewing.MOST_NEIGHBOURS} answers.")
        return answers


def _kind(name: str) -> Kind:
    if name not in KINDS:
        raise Http404(f"The queues are: {', '.join(KINDS)}.")
    return KINDS[name]


def states_of_queues() -> list[dict[str, Any]]:
    settings = {row["name"]: row for row in Queue.objects.values()}
    counted = open_counts(store.live_version_id())
    return [kind._asdict() | settings[kind.name] | {"open": count} for kind, count in counted]


@operation(QueueState, paged=True)
def list_queues(request: Request) -> Window:
    """List the queues, with their answers and how many questions are open."""
    return Window.over(states_of_queues())


@operation(QueueState, role=Role.ADMIN, body=Raters)
def set_raters(request: Request, name: str, raters: int) -> dict[str, Any]:
    """Set how many curators must agree in a queue."""
    log.set_raters(request.user, _kind(name).name, raters)
    return next(state for state in states_of_queues() if state["name"] == name)


def _hand(user: User, name: str, version: int | None, items: list[queue.Item]) -> dict[str, Any]:
    cards = [card_of(user, version, item.subject, item) for item in items if version]
    counted = open_counts(version)
    return {
        "cards": cards,
        "open": sum(n for kind, n in counted if name in (kind.name, stream.NAME)),
    }


@operation(Hand, role=Role.CURATOR, body=Deal)
def deal(request: Request, name: str, count: int, in_hand: list[str], **chosen: Any) -> Any:
    """Take the best free cards of synonym, boundary, term, mapping, relation or translation.

    Nobody else is given them for 15 minutes. You get the same ones again until you answer them
    or name them in `in_hand`. The name `next` deals from all queues by your assignments, and
    takes no filters.
    """
    user = request.user
    if name == stream.NAME:
        if any(chosen.values()):
            raise serializers.ValidationError("The queue next takes no filters.")
        return _hand(user, name, *stream.deal(user, count, in_hand))
    dealt = queue.deal(_kind(name).name, user.pk, count, queue.Filters(**chosen), in_hand)
    return _hand(user, name, *dealt)


@operation(Hand, role=Role.CURATOR)
def deal_neighbours(request: Request, pk: int) -> dict[str, Any]:
    """Take the open synonym cards around a term's concept."""
    if (dealt := reviewing.deal_neighbours(request.user, pk)) is None:
        raise Http404("That term is in no concept.")
    return _hand(request.user, queue.PAIRS, dealt[0], dealt[2])


def _record(user: User, token: str, subject: str, answer: str, **details: Any) -> int:
    with log.deciding(user):
        # The log knows a repeated answer only while it stands; a key outlasts an undo or a ruling.
        if repeated := Judgement.objects.filter(token=token, author=user).first():
            return repeated.pk
        return kind_of(subject).answer(user, subject, answer, Details(**details, token=token))


@operation(LogLine, role=Role.CURATOR, body=KeyedAnswer)
def answer(request: Request, key: str, **given: Any) -> history.Line:
    """Answer one question.

    Any two terms make a question, queued or not: `synonym:12:34`, with the lower id first.
    """
    token = inputs.token_for(request.user, key, given)
    return line_of(request.user, _record(request.user, token, **given))


@operation(Outcomes, role=Role.CURATOR, body=Answers)
def answer_many(request: Request, key: str, items: list[dict[str, Any]]) -> dict[str, Any]:
    """Answer many questions, each on its own."""
    user = request.user
    outcomes = each_of(
        inputs.with_tokens(user, key, items),
        lambda token, item: {"judgement": _record(user, token, **item)},
    )
    return with_lines(user, outcomes)


@operation(Judgements, role=Role.CURATOR, body=GroupAnswers)
def answer_group(request: Request, key: str, answers: dict[str, str]) -> dict[str, Any]:
    """Answer several pairs as one: all are recorded or none, and they are undone together."""
    token = inputs.token_for(request.user, key, answers)
    synonyms.answer_group(request.user, answers, token)
    recorded = Judgement.objects.filter(token=token, author=request.user)
    return {"judgements": history.lines(recorded, request.user, len(answers))}


@operation(Judgements, role=Role.CURATOR)
def undo_last(request: Request, name: str) -> dict[str, Any]:
    """Take back your newest answer in a queue.

    Each call takes back one more. To be safe against repeats, undo by the judgement's id.
    """
    undone = reviewing.undo_last(request.user, _kind(name).name)
    return {"judgements": lines_of(request.user, [each.pk for each in undone])}
