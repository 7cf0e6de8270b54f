import getpass
import sys
from typing import Any

from django.core.management import CommandParser

from curation.label_studio import connection, people, remote
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = (
        "Name the Label Studio to work with. Asks for its access token on a terminal; "
        "elsewhere it reads the token from standard input."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        choice = parser.add_mutually_exclusive_group(required=True)
        choice.add_argument("url", nargs="?", metavar="URL")
        choice.add_argument("--forget", action="store_true", help="delete the address and token")

    def perform(self, **options: Any) -> dict[str, Any]:
        if options["forget"]:
            connection.disconnect(None)
        else:
            remote.require_installed()
            token = (
                getpass.getpass("Access token: ") if sys.stdin.isatty() else sys.stdin.readline()
            )
            connection.connect(None, options["url"], token)
        return {"address": connection.address(), "accounts": people.listed().count()}
