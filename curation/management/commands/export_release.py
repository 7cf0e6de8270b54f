from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from curation.releases.files import create_verification, release_named, zipped
from kg.exporting import replacing_file
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Verify a release and write it as one zip file."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument("-o", "--output", required=True, type=Path, help="the zip file")

    def perform(self, **options: Any) -> dict[str, Any]:
        release = release_named(options["name"])
        result = self.in_foreground(create_verification(release))
        with replacing_file(Path(options["output"])) as path, path.open("wb") as file:
            file.writelines(zipped(release))
        return result
