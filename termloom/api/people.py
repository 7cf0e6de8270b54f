"""People, their passwords and their tokens."""

from typing import Any

import django_filters
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from kg.errors import UserError
from termloom.accounts import audit, invitations, links, throttling, tokens
from termloom.accounts.access import Request
from termloom.accounts.forms import AccessForm, NewUserForm
from termloom.accounts.models import AuditEvent, Invitation, Role, Token, User
from termloom.api import errors
from termloom.api.filters import BooleanFilter
from termloom.api.inputs import Input
from termloom.api.operations import operation
from termloom.api.paging import Rows


def _password(**options: Any) -> serializers.CharField:
    return serializers.CharField(trim_whitespace=False, style={"input_type": "password"}, **options)


class Person(serializers.ModelSerializer):
    class Meta:
        model = User
        fields = ["id", "username", "role", "is_active", "last_login"]


class NewPerson(Input):
    username = serializers.CharField()
    role = serializers.ChoiceField(Role.values)
    password = _password()


class Access(Input):
    role = serializers.ChoiceField(Role.values, required=False)
    is_active = serializers.BooleanField(required=False)


class PasswordChange(Input):
    old_password = _password()
    new_password = _password()


class ApiToken(serializers.ModelSerializer):
    user = serializers.CharField(source="user.username")

    class Meta:
        model = Token
        fields = ["id", "user", "name", "scope", "hint", "created_at", "last_used_at", "revoked_at"]


class NewToken(Input):
    name = serializers.CharField(max_length=100)
    scope = serializers.ChoiceField(Token.Scope.choices, default=Token.Scope.READ.value)
    password = _password(help_text="Yours, so that a stolen token cannot make itself an heir.")


class IssuedToken(serializers.Serializer):
    token = ApiToken()
    secret = serializers.CharField(help_text="Shown this once.")


class PersonFilter(django_filters.FilterSet):
    role = django_filters.ChoiceFilter(choices=Role.choices)
    is_active = BooleanFilter()


class NewInvitation(Input):
    name = serializers.CharField(max_length=100, help_text="Who it is for.")
    role = serializers.ChoiceField(Role.values)


class Link(serializers.Serializer):
    link = serializers.CharField(help_text="Whoever has it can use it.")


class OpenInvitation(serializers.ModelSerializer):
    author = serializers.CharField(source="author.username")

    class Meta:
        model = Invitation
        fields = ["id", "name", "role", "author", "created_at"]


class AuditLine(serializers.ModelSerializer):
    user = serializers.CharField(source="user.username", allow_null=True)

    class Meta:
        model = AuditEvent
        fields = ["id", "at", "user", "action", "detail", "address"]


class EventSearch(Input):
    q = serializers.CharField(default="", help_text="Part of a name, action, detail or address.")


def _check_password(request: Request, field: str, password: str) -> None:
    if not throttling.is_password_of(request, request.user.username, password):
        raise serializers.ValidationError({field: ["That is not your password."]})


@operation(Person)
def get_me(request: Request) -> User:
    """Who you are."""
    return request.user


@operation(body=PasswordChange)
def change_password(request: Any, old_password: str, new_password: str) -> None:
    """Change your password.

    Your tokens keep working.
    """
    _check_password(request, "old_password", old_password)
    given = dict.fromkeys(["new_password1", "new_password2"], new_password)
    form = PasswordChangeForm(request.user, given | {"old_password": old_password})
    errors.check(form, new_password2="new_password")
    form.save()
    if not request.auth:
        update_session_auth_hash(request, request.user)


@operation(Person, role=Role.ADMIN, paged=True, filters=PersonFilter)
def list_people(request: Request) -> Rows:
    """List the people."""
    return Rows(User.objects.all())


@operation(Person, role=Role.ADMIN, body=NewPerson, status=201)
def add_person(request: Request, password: str, **given: str) -> User:
    """Add a person."""
    form = NewUserForm(given | {"password1": password, "password2": password})
    errors.check(form, password2="password")
    audit.note(request, form.instance.access)
    return form.save()


@operation(Person, role=Role.ADMIN, body=Access)
def set_access(request: Request, pk: int, **given: Any) -> User:
    """Change a person's role, or deactivate them.

    Nobody is deleted, so their work stays. A deactivated person's tokens do not work.
    """
    if (person := get_object_or_404(User, pk=pk)) == request.user:
        raise UserError("Only another admin can change your access.")
    form = AccessForm({"role": person.role, "is_active": person.is_active} | given, instance=person)
    errors.check(form)
    audit.note(request, person.access)
    return form.save()


@operation(Link, role=Role.ADMIN)
def make_reset_link(request: Request, pk: int) -> dict[str, str]:
    """Make a link on which a person chooses a new password."""
    audit.note(request, (person := get_object_or_404(User, pk=pk)).username)
    return {"link": links.site_of(request) + invitations.reset_path(person)}


@operation(OpenInvitation, role=Role.ADMIN, paged=True)
def list_invitations(request: Request) -> Rows:
    """List the invitations that can still be used."""
    return Rows(invitations.pending())


@operation(Link, role=Role.ADMIN, body=NewInvitation, status=201)
def invite(request: Request, **given: str) -> dict[str, str]:
    """Make a link on which one person joins."""
    audit.note(request, str(invitation := Invitation.objects.create(author=request.user, **given)))
    return {"link": links.site_of(request) + invitations.path_of(invitation)}


@operation(role=Role.ADMIN)
def withdraw_invitation(request: Request, pk: int) -> None:
    """Withdraw an invitation."""
    invitations.withdraw(get_object_or_404(invitations.pending(), pk=pk))


@operation(AuditLine, role=Role.ADMIN, paged=True, query=EventSearch)
def list_audit_log(request: Request, q: str) -> Rows:
    """List the audit log, newest first."""
    return Rows(AuditEvent.objects.select_related("user").about(q), ["-pk"])


@operation(ApiToken, paged=True)
def list_tokens(request: Request) -> Rows:
    """List your tokens; an admin gets everyone's."""
    return Rows(tokens.managed_by(request.user))


@operation(IssuedToken, body=NewToken, status=201)
def create_token(request: Request, name: str, scope: str, password: str) -> dict[str, Any]:
    """Create a token."""
    _check_password(request, "password", password)
    token, secret = tokens.issue(request.user, name, scope)
    audit.note(request, f"{token.hint}, {token.scope}")
    return {"token": token, "secret": secret}


@operation(ApiToken)
def revoke_token(request: Request, pk: int) -> Token:
    """Revoke a token for good."""
    return tokens.revoke(get_object_or_404(tokens.managed_by(request.user), pk=pk))
