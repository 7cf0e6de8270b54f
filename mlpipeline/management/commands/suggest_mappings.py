from typing import Any

from django.core.management import CommandParser

from curation.management.options import add_scope_options, scope_in
from kg.graph import store
from mlpipeline.choices import ids_named
from mlpipeline.mapping import create_suggesting
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Queue the nearest entries of a vocabulary for each concept, for curators to judge."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("vocabulary")
        add_scope_options(parser)

    def perform(self, **options: Any) -> dict[str, Any]:
        [vocabulary] = ids_named("vocabularies", [options["vocabulary"]])
        states = scope_in(options).states(store.required_version())
        concepts = list(states.values_list("concept", flat=True))
        return self.in_foreground(create_suggesting(vocabulary, concepts, None))
