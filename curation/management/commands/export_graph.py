from typing import Any

from django.core.management import CommandParser

from curation.graph_export import FORMATS, create_graph_export
from curation.management.options import add_scope_options, scope_in
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Write the live graph, with every decision applied."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--format", choices=list(FORMATS), default="tsv")
        parser.add_argument(
            "-o",
            "--output",
            required=True,
            help="a folder or a name ending in .zip; for a format of one file, that file",
        )
        add_scope_options(parser)

    def perform(self, **options: Any) -> dict[str, Any]:
        return self.in_foreground(
            create_graph_export(
                options["format"], None, scope_in(options), output=options["output"]
            )
        )
