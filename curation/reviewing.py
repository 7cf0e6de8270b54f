"""Steps of a review that join the queue and the log."""

from collections.abc import Mapping

from django.utils.translation import gettext as _

from curation import log, queue
from curation.answering import latest_answer
from curation.models import Judgement
from kg.errors import UserError
from kg.graph import store
from kg.graph.members import Member
from termloom.accounts.models import User

MOST_NEIGHBOURS = 40


def undo_last(user: User, name: str) -> list[Judgement]:
    """Take back the user's newest answer in a queue, and those that were sent with it."""
    with log.deciding(user):
        if (judgement := latest_answer(user, name)) is None:
            raise UserError(_("You have no answer to undo."))
        return log.undo(user, judgement)


def deal_neighbours(
    user: User, term: int
) -> tuple[int, Mapping[int, Member], list[queue.Item]] | None:
    """The version, the terms of a term's concept, and its open pairs, now leased to the user."""
    with log.deciding(user) as version:
        anchor = store.load_members(version, terms=[term]).get(term)
        if anchor is None or anchor.concept is None:
            return None
        members = store.load_members(version, concepts=[anchor.concept])
        items = queue.deal_around(queue.PAIRS, user.pk, version, members, MOST_NEIGHBOURS)
    return version, members, items
