from typing import Any

from django.core.management import CommandParser

from curation.gold import sets
from mlpipeline.gold_training import create_training
from mlpipeline.management.options import add_set_option, overrides_in
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Train the tagger on a gold set, and score it on the set's dev and test documents."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--gold", required=True, metavar="NAME")
        parser.add_argument("--all", action="store_true", help="hold no document out")
        add_set_option(parser)

    def perform(self, **options: Any) -> dict[str, Any]:
        gold_set = sets.named(options["gold"])
        job = create_training(gold_set, overrides_in(options), on_all=options["all"])
        return self.in_foreground(job)
