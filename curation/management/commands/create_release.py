from typing import Any

from django.core.management import CommandParser

from curation.graph_export import FORMATS
from curation.management.options import add_scope_options, scope_in
from curation.releases.files import release_named
from curation.releases.making import BASELINE, create_release
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Keep the live graph as a named release that never changes."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="such as 2027.1")
        parser.add_argument("--notes", default="", help="what its users should know")
        parser.add_argument(
            "--format",
            action="append",
            choices=list(FORMATS),
            help=f"repeat it for several; {BASELINE} is always there; default: all",
        )
        add_scope_options(parser)

    def perform(self, **options: Any) -> dict[str, Any]:
        job = create_release(
            None, options["name"], options["notes"], options["format"], scope_in(options)
        )
        return self.in_foreground(job) | {"folder": str(release_named(options["name"]).folder)}
