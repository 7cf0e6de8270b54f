from typing import Any

from django.core.management import CommandParser

from curation.gold import sets
from curation.label_studio import people, pulling
from kg.errors import UserError
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Take in the answers from Label Studio: those of every pushed project, or of one."

    def add_arguments(self, parser: CommandParser) -> None:
        choice = parser.add_mutually_exclusive_group()
        choice.add_argument("--gold", metavar="NAME", help="only this gold set")
        choice.add_argument("--synonyms", action="store_true", help="only the synonym queue")

    def perform(self, **options: Any) -> dict[str, Any]:
        project = None
        if options["gold"] or options["synonyms"]:
            gold_set = sets.named(options["gold"]) if options["gold"] else None
            if (project := pulling.pushed().filter(gold_set=gold_set).first()) is None:
                raise UserError(f"{gold_set or 'The synonym queue'} has not been pushed yet.")
        result = self.in_foreground(pulling.create_pull(None, project))
        unlinked = people.listed().filter(user=None, answers__given__isnull=False)
        return result | {"unlinked": list(map(str, unlinked))}
