from typing import Any

from django.core.management import CommandParser

from curation.label_studio import people
from kg.errors import UserError
from termloom.accounts.models import User
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Say whose a Label Studio account is. Without arguments, list the accounts."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("account", nargs="?", metavar="ACCOUNT", help="EMAIL, or EMAIL:NUMBER")
        choice = parser.add_mutually_exclusive_group()
        choice.add_argument("user", nargs="?", metavar="USER", help="their name in Termloom")
        choice.add_argument("--nobody", action="store_true", help="unlink the account")

    def perform(self, **options: Any) -> dict[str, Any]:
        if options["account"]:
            user = User.objects.filter(username=options["user"]).first()
            if user is None and not options["nobody"]:
                raise UserError("Give the name of one of Termloom's users, or --nobody.")
            people.link(None, people.named(options["account"]), user)
        rows = people.listed().values_list("number", "email", "user__username", "answer_count")
        names = ("number", "email", "user", "answers")
        return {"accounts": [dict(zip(names, row, strict=True)) for row in rows]}
