from typing import Any

from django.core.management import CommandParser

from mlpipeline.management.options import add_settings_options, overrides_in
from mlpipeline.runs import create_run
from mlpipeline.stages import PUBLISH, TITLES
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Run the pipeline in the foreground and publish the graph."

    def add_arguments(self, parser: CommandParser) -> None:
        add_settings_options(parser)
        parser.add_argument(
            "--until", choices=TITLES, default=PUBLISH, help="the last stage to run"
        )
        parser.add_argument(
            "--retrain", action="store_true", help="also train on the decisions made so far"
        )

    def perform(self, **options: Any) -> dict[str, Any]:
        job = create_run(
            options["recipe"],
            overrides_in(options),
            until=options["until"],
            retrain=options["retrain"],
        )
        return self.in_foreground(job)
