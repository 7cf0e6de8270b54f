from typing import Any

from django.core.management import CommandParser

from kg.errors import UserError
from patents.analysis import state
from patents.analysis.making import create_analysis
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Count what the live graph has in a corpus, for the analysis pages."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("corpus", metavar="NAME")

    def perform(self, **options: Any) -> dict[str, Any]:
        if not (corpus := state.corpora().filter(name=options["corpus"]).first()):
            raise UserError(f"There is no corpus named {options['corpus']}.")
        return self.in_foreground(create_analysis(None, corpus))
