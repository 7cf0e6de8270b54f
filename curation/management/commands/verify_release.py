from typing import Any

from django.core.management import CommandParser

from curation.releases.files import create_verification, release_named
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Check that a release's files are as they were made."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")

    def perform(self, **options: Any) -> dict[str, Any]:
        return self.in_foreground(create_verification(release_named(options["name"])))
