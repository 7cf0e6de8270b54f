from typing import Any

from django.core.management import CommandParser

from curation.feedback import create_feedback_export
from curation.management.options import add_scope_options, scope_in
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Write the curators' decisions as training data."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "-o", "--output", required=True, help="a folder, or a name ending in .zip"
        )
        add_scope_options(parser)

    def perform(self, **options: Any) -> dict[str, Any]:
        return self.in_foreground(
            create_feedback_export(None, scope_in(options), output=options["output"])
        )
