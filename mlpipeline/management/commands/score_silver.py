from typing import Any

from django.core.management import CommandParser

from curation.gold import sets
from mlpipeline.choices import ids_named, offered
from mlpipeline.silver_labels import create_scoring
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Score the silver labels of dictionaries against a gold set."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--gold", required=True, metavar="NAME")
        for option, what in (("--vocabulary", "default: all"), ("--entities-of", "a gold set")):
            parser.add_argument(option, action="append", default=[], metavar="NAME", help=what)

    def perform(self, **options: Any) -> dict[str, Any]:
        named = ids_named("vocabularies", options["vocabulary"])
        others = ids_named("gold_sets", options["entities_of"])
        vocabularies = named if named or others else list(offered()["vocabularies"])
        return self.in_foreground(create_scoring(sets.named(options["gold"]), vocabularies, others))
