"""Links that an admin passes on: to join, and to choose a new password."""

from datetime import timedelta

from django.contrib.auth.tokens import default_token_generator
from django.core import signing
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from kg import database
from kg.errors import UserError
from termloom.accounts.models import Invitation, Role, User

LIFETIME = timedelta(days=7)
_SIGNER = signing.Signer(salt="invitation", sep=".")
_USED_UP = gettext_lazy(
    "This invitation is used, withdrawn or too old. Ask an admin for a new one."
)


def pending() -> QuerySet[Invitation]:
    """An invitation lapses when its author is no admin any more."""
    unused = Invitation.objects.filter(ended_at=None, created_at__gt=timezone.now() - LIFETIME)
    return unused.filter(author__is_active=True, author__role=Role.ADMIN).select_related("author")


def path_of(invitation: Invitation) -> str:
    return reverse("join", args=[_SIGNER.sign(str(invitation.pk))])


def find(token: str) -> Invitation:
    try:
        return pending().get(pk=_SIGNER.unsign(token))
    except signing.BadSignature, Invitation.DoesNotExist:
        raise UserError(_USED_UP) from None


def withdraw(invitation: Invitation) -> bool:
    return bool(pending().filter(pk=invitation.pk).update(ended_at=timezone.now()))


def accept(invitation: Invitation, user: User) -> User:
    """Saves the new user."""
    with database.writing():
        if not withdraw(invitation):
            raise UserError(_USED_UP)
        user.role = invitation.role
        user.save()
    return user


def reset_path(user: User) -> str:
    """It works until the password changes or its owner signs in."""
    if not user.is_active:
        raise UserError(_("{person} is deactivated. Let them sign in first.").format(person=user))
    who = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("reset_password", args=[who, default_token_generator.make_token(user)])
