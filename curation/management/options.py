"""The option that importing and exporting gold sets share."""

from django.core.management import CommandParser


def add_map_option(parser: CommandParser) -> None:
    parser.add_argument(
        "--map",
        action="append",
        default=[],
        metavar="OLD=NEW",
        help="rename a label; OLD= drops it",
    )
