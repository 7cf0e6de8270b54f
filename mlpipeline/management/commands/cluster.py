from typing import Any

from django.core.management import CommandParser

from mlpipeline.clustering import create_clustering
from mlpipeline.management.options import add_settings_options, overrides_in
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Group a list of terms into synonyms, training on the vocabularies first if need be."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("terms", metavar="TERMS.txt", help="one term a line")
        parser.add_argument("-o", "--output", required=True, help="gets term<TAB>group lines")
        add_settings_options(parser, recipe=None)

    def perform(self, **options: Any) -> dict[str, Any]:
        paths = {"files": [options["terms"]], "output": options["output"]}
        job = create_clustering(None, options["recipe"], overrides_in(options), **paths)
        return self.in_foreground(job)
