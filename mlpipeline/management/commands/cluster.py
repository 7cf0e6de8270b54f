from typing import Any

from django.core.management import CommandParser

from kg import jobs
from mlpipeline.clustering import cluster
from mlpipeline.management.options import add_settings_options, overrides_in
from mlpipeline.runs import latest_arguments
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Group a list of terms into synonyms, training on the vocabularies first if need be."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("terms", metavar="TERMS.txt", help="one term a line")
        parser.add_argument("-o", "--output", required=True, help="gets term<TAB>group lines")
        add_settings_options(parser)

    def perform(self, **options: Any) -> dict[str, Any]:
        job = jobs.create(
            "cluster",
            "Cluster terms",
            cluster,
            files=[options["terms"]],
            output=options["output"],
            recipe=options["recipe"],
            overrides=latest_arguments()[1] | overrides_in(options),
        )
        return self.in_foreground(job)
