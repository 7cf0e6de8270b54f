from typing import Any

from django.core.management import CommandParser

from kg.importing import create_import
from kg.models import Source
from kg.readers.corpora import FORMATS
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Import documents from PubMed's files, JATS, BioC, PubTator, tables, JSONL or text."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE", help="files, folders or archives")
        parser.add_argument("--name", required=True, help="the corpus to create or add to")
        parser.add_argument("--format", choices=FORMATS, default="")
        parser.add_argument("--text-column", default="", help="of a table; told from its header")
        parser.add_argument("--id-column", default="")

    def perform(self, **options: Any) -> dict[str, Any]:
        chosen = {name: options[name] for name in ("text_column", "id_column")}
        chosen["file_format"] = options["format"]
        job = create_import(Source.Kind.CORPUS, options["name"], options["files"], **chosen)
        return self.in_foreground(job)
