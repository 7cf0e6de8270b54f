from typing import Any

from django.core.management import CommandParser

from curation.graph_export import FORMATS, export_graph
from kg import jobs
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Write the live graph: terms.tsv, concepts.tsv and relations.tsv."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--format", choices=FORMATS, default="tsv")
        parser.add_argument(
            "-o", "--output", required=True, help="a folder, or a name ending in .zip"
        )

    def perform(self, **options: Any) -> dict[str, Any]:
        job = jobs.create("export", "Export the graph", export_graph, output=options["output"])
        return self.in_foreground(job)
