from typing import Any

from django.core.management import CommandParser

from curation.feedback import export_feedback
from kg import jobs
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Write the curators' decisions as training data."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "-o", "--output", required=True, help="a folder, or a name ending in .zip"
        )

    def perform(self, **options: Any) -> dict[str, Any]:
        job = jobs.create("export", "Export feedback", export_feedback, output=options["output"])
        return self.in_foreground(job)
