"""The options of every command that runs stages."""

from typing import Any

from django.core.management import CommandParser

from mlpipeline import config
from mlpipeline.recipes import RECIPES, Overrides


def add_settings_options(parser: CommandParser, recipe: str | None = "default") -> None:
    parser.add_argument("--recipe", choices=RECIPES, default=recipe)
    add_set_option(parser)


def add_set_option(parser: CommandParser) -> None:
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change a setting, such as encoder.steps=300 or preset=biomedical",
    )


def overrides_in(options: dict[str, Any]) -> Overrides:
    return config.parse_assignments(options["set"])
