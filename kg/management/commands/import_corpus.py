from typing import Any

from django.core.management import CommandParser

from kg.importing import create_import
from kg.models import Source
from kg.readers.corpora import FORMATS
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Import documents from PubTator, PubMed XML, JSONL or plain text."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE", help="files, folders or archives")
        parser.add_argument("--name", required=True, help="the corpus to create or add to")
        parser.add_argument("--format", choices=FORMATS, default="")

    def perform(self, **options: Any) -> dict[str, Any]:
        job = create_import(
            Source.Kind.CORPUS, options["name"], options["files"], file_format=options["format"]
        )
        return self.in_foreground(job)
