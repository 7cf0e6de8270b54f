from typing import Any

from django.core.management import CommandParser

from kg.importing import create_import
from kg.models import Source
from kg.readers.triples import FORMATS
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Import relations from tables, OBO, the UMLS's MRREL.RRF or Wikidata."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE", help="files, folders or archives")
        parser.add_argument("--name", required=True, help="the source to create or add to")
        parser.add_argument("--relation", default="", help="the relation of rows that name none")
        parser.add_argument("--format", choices=list(FORMATS), default="")

    def perform(self, **options: Any) -> dict[str, Any]:
        given = {"file_format": options["format"], "relation": options["relation"]}
        job = create_import(Source.Kind.TRIPLES, options["name"], options["files"], **given)
        return self.in_foreground(job)
