"""Role checks for views and for the functions that change state."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django_htmx.middleware import HtmxDetails

from termloom.accounts.models import Role, User


class Request(HttpRequest):
    """A request as views get it, after the sign-in and htmx middleware."""

    user: User
    htmx: HtmxDetails


def require(user: User, role: Role) -> None:
    if not user.has_role(role):
        refusal = _("This needs the {role} role; yours is {own}.")
        raise PermissionDenied(refusal.format(role=role.noun, own=Role(user.role).noun))


def require_unless_command(user: User | None, role: Role) -> None:
    """The command line has no user, and may do what an admin may."""
    if user is not None:
        require(user, role)


def role_required(role: Role) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def decorate(view: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(view)
        def checked(request: Request, **arguments: Any) -> Any:
            require(request.user, role)
            return view(request, **arguments)

        return checked

    return decorate
