import getpass
import secrets
import sys
from typing import Any

from django.core.management import CommandParser

from kg.errors import UserError
from termloom.accounts import audit
from termloom.accounts.forms import NewUserForm
from termloom.accounts.models import Role
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Add a user. Asks for a password on a terminal; elsewhere it prints a random one."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--role", choices=Role.values, required=True)
        parser.add_argument(
            "--password-stdin", action="store_true", help="read the password from standard input"
        )

    def perform(self, **options: Any) -> dict[str, Any]:
        result = {"user": options["name"], "role": options["role"]}
        if options["password_stdin"]:
            password = repeated = sys.stdin.readline().rstrip("\r\n")
        elif sys.stdin.isatty():
            password, repeated = getpass.getpass(), getpass.getpass("Again: ")
        else:
            password = repeated = result["password"] = secrets.token_urlsafe(12)
        form = NewUserForm(
            {
                "username": options["name"],
                "role": options["role"],
                "password1": password,
                "password2": repeated,
            }
        )
        if not form.is_valid():
            raise UserError(" ".join(str(e) for errors in form.errors.values() for e in errors))
        audit.record(None, None, "add person", form.save().access)
        return result
