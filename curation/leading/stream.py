"""One stream of cards for each curator, over all queues, in the order that the lead has set."""

from collections.abc import Collection, Iterator
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext as _

from curation import queue
from curation.kinds import KINDS
from curation.models import Assignment, Queue, Subset
from curation.scope import Scope
from curation.terminology.editing import checked_text
from curation.terms.candidates import type_named
from kg.errors import UserError
from kg.graph import store
from termloom.accounts.access import require
from termloom.accounts.models import Role, User

NAME = "next"
LAST_PRIORITY = 99


def assignments_of(user: User) -> list[Assignment]:
    own = Assignment.objects.filter(Q(curator=user) | Q(curator=None))
    return list(own.select_related("subset", "type"))


def _sources(user: User, in_hand: Collection[str]) -> Iterator[tuple[str, queue.Filters]]:
    """Someone with no assignment gets every queue."""
    # Within an assignment the queues take turns: those with fewest cards in hand come first.
    turn = sorted(KINDS, key=lambda name: sum(each.startswith(f"{name}:") for each in in_hand))
    for each in assignments_of(user) or [Assignment()]:
        filters = queue.Filters(each.type.name if each.type else "", scope=Scope(each.subset_id))
        yield from ((name, filters) for name in ([each.queue_id] if each.queue_id else turn))


def deal(
    user: User, count: int, in_hand: Collection[str] = ()
) -> tuple[int | None, list[queue.Item]]:
    dealt: list[queue.Item] = []
    with store.graph_lock() as version:
        for _card in range(count if version else 0):
            held = [*in_hand, *(item.subject for item in dealt)]
            hands = (
                queue.deal(name, user.pk, 1, own, held)[1] for name, own in _sources(user, held)
            )
            if not (found := next(filter(None, hands), [])):
                break
            dealt += found
    return version, dealt


def assign(
    admin: User,
    priority: int,
    curator: int = 0,
    name: str = "",
    subset: int = 0,
    type_name: str = "",
) -> Assignment:
    """Whatever is left out is not narrowed: everyone, every queue, every concept, every type."""
    require(admin, Role.ADMIN)
    person = User.objects.filter(pk=curator).first()
    if curator and not (person and person.is_curator):
        raise UserError(_("Only a curator or an admin can be assigned review work."))
    if name and name not in KINDS:
        raise UserError(_("The queues are: {names}.").format(names=", ".join(KINDS)))
    if subset and not Subset.objects.filter(pk=subset).exists():
        raise UserError(_("There is no such subset."))
    if not 1 <= priority <= LAST_PRIORITY:
        raise UserError(
            _("A priority is a number from 1, the first, to {last}.").format(last=LAST_PRIORITY)
        )
    what: dict[str, Any] = {"queue_id": name or None, "subset_id": subset or None}
    type_ = type_named(type_name) if type_name else None
    with store.graph_lock():
        return Assignment.objects.update_or_create(
            {"priority": priority}, curator=person, type=type_, **what
        )[0]


def unassign(admin: User, pk: int) -> None:
    require(admin, Role.ADMIN)
    Assignment.objects.filter(pk=pk).delete()


def set_guidelines(admin: User, name: str, text: str) -> None:
    require(admin, Role.ADMIN)
    if not Queue.objects.filter(name=name.replace("\x00", "")).update(
        guidelines=checked_text(text)
    ):
        raise UserError(_("The queues are: {names}.").format(names=", ".join(KINDS)))
