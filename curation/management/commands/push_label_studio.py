from typing import Any

from django.core.management import CommandParser

from curation.gold import sets
from curation.label_studio.pushing import create_push
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Make a Label Studio project of a gold set or the synonym queue, or bring it up to date."

    def add_arguments(self, parser: CommandParser) -> None:
        choice = parser.add_mutually_exclusive_group(required=True)
        choice.add_argument("--gold", metavar="NAME", help="a gold set's unfinished passages")
        choice.add_argument("--synonyms", action="store_true", help="the open synonym pairs")
        parser.add_argument(
            "--limit", type=int, default=0, help="only the first; default: all passages, 1000 pairs"
        )

    def perform(self, **options: Any) -> dict[str, Any]:
        gold_set = None if options["synonyms"] else sets.named(options["gold"])
        return self.in_foreground(create_push(None, gold_set, options["limit"]))
