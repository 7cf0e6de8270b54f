"""Whose each Label Studio account is. Only an admin links one; names are never matched."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Count, Q, QuerySet
from django.utils.translation import gettext as _

from curation.models.label_studio import StudioAccount
from kg.errors import UserError
from termloom.accounts.access import require_unless_command
from termloom.accounts.models import Role, User


def accounts(emails: Mapping[int, str]) -> dict[int, StudioAccount]:
    """The accounts with these numbers and emails. New ones are stored, linked to nobody."""
    return {
        number: StudioAccount.objects.get_or_create(number=number, email=email)[0]
        for number, email in emails.items()
    }


def listed() -> QuerySet[Any]:
    """The accounts, each with its `answer_count`."""
    given = Count("answers", filter=Q(answers__given__isnull=False))
    counted = StudioAccount.objects.select_related("user").annotate(answer_count=given)
    return counted.order_by("email", "number")


def named(name: str) -> StudioAccount:
    """By its email, or as EMAIL:NUMBER."""
    found = [
        account
        for account in StudioAccount.objects.all()
        if name.lower() in (account.email.lower(), f"{account.email.lower()}:{account.number}")
    ]
    if not found:
        raise UserError(
            _("No account '{name}' is known. A push or a pull finds new ones.").format(name=name)
        )
    if len(found) > 1:
        raise UserError(
            _("Several accounts have that email. Add the number: {name}:{number}").format(
                name=name, number=found[0].number
            )
        )
    return found[0]


def link(admin: User | None, account: StudioAccount, user: User | None) -> None:
    """The next pull credits the account's answers to this user, and to nobody else any more."""
    require_unless_command(admin, Role.ADMIN)
    if user is not None and not user.has_role(Role.ANNOTATOR):
        raise UserError(
            _("{person} may not annotate. Change that on the People page first.").format(
                person=user.username
            )
        )
    account.user = user
    account.save(update_fields=["user"])
