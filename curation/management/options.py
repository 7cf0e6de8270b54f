"""Options that several commands share."""

from collections.abc import Mapping
from typing import Any

from django.core.management import CommandParser

from curation.models import Subset
from curation.scope import Scope
from kg.errors import UserError


def add_map_option(parser: CommandParser) -> None:
    parser.add_argument(
        "--map",
        action="append",
        default=[],
        metavar="OLD=NEW",
        help="rename a label; OLD= drops it",
    )


def add_scope_options(parser: CommandParser) -> None:
    parser.add_argument("--subset", metavar="NAME", help="only its concepts")
    parser.add_argument("--approved", action="store_true", help="only approved concepts")
    parser.add_argument("--seen", action="store_true", help="only concepts seen in the corpus")


def scope_in(options: Mapping[str, Any]) -> Scope:
    name, ids = options["subset"], dict(Subset.objects.values_list("name", "pk"))
    if name is not None and name not in ids:
        raise UserError(f"'{name}' is not among the subsets: {', '.join(ids) or 'there are none'}.")
    return Scope(ids.get(name), options["approved"], options["seen"])
