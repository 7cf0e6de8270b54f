from typing import Any

from django.core.management import CommandParser

from patents.codes import PRESETS
from patents.importing import create_import
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Import patents from Google Patents pages, exported tables or text files."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE", help="files, folders or archives")
        parser.add_argument("--name", required=True, help="the corpus to create or add to")
        parser.add_argument("--preset", choices=PRESETS, default="", help="ready lists of codes")
        parser.add_argument("--keep", default="", help="IPC codes, such as A61,C12N")
        parser.add_argument("--exclude", default="", help="IPC codes; these come first")

    def perform(self, **options: Any) -> dict[str, Any]:
        codes = {name: options[name] for name in ("preset", "keep", "exclude")}
        return self.in_foreground(create_import(options["name"], options["files"], **codes))
