from typing import Any

from django.core.management import CommandParser

from termloom.accounts import audit
from termloom.backups.making import create_backup
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Write the database, the artifacts and the releases to a zip file, while people work."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE")

    def perform(self, **options: Any) -> dict[str, Any]:
        result = self.in_foreground(create_backup(file=options["file"]))
        audit.record(None, None, "back up", result["file"])
        return result
