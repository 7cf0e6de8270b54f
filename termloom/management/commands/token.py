from typing import Any

from django.core.management import CommandParser

from kg.errors import UserError
from termloom.accounts import audit, tokens
from termloom.accounts.forms import TokenForm
from termloom.accounts.models import Token, User
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Create, list or revoke a user's API tokens. A new token is printed once."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=["create", "list", "revoke"])
        parser.add_argument("user")
        parser.add_argument("--name", default="command line", help="what a new token is for")
        parser.add_argument("--scope", choices=Token.Scope.values, default=Token.Scope.READ.value)
        parser.add_argument("--id", type=int, help="the token to revoke")

    def perform(self, **options: Any) -> dict[str, Any]:
        if (user := User.objects.filter(username=options["user"]).first()) is None:
            raise UserError(f"There is no user '{options['user']}'.")
        valid = user.tokens.filter(revoked_at=None).order_by("pk")
        if options["action"] == "list":
            return {"tokens": list(valid.values("id", "name", "scope", "hint"))}
        if options["action"] == "revoke":
            if (token := valid.filter(pk=options["id"]).first()) is None:
                raise UserError(f"Give --id, as 'termloom token list {user}' shows it.")
            audit.record(None, None, "revoke token", f"{token.hint} of {user}")
            return {"revoked": tokens.revoke(token).pk}
        if not user.is_active:
            raise UserError(f"{user} is deactivated, so a token would not work.")
        if not (form := TokenForm(options)).is_valid():
            raise UserError(f"--name: {form.errors['name'][0]}")
        token, secret = tokens.issue(user, **form.cleaned_data)
        audit.record(None, None, "create token", f"{token.hint}, {token.scope}, of {user}")
        return {"id": token.pk, "scope": token.scope, "token": secret}
