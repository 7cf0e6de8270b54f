from typing import Any

from django.core.management import CommandParser

from kg.importing import create_import
from kg.models import Source
from kg.readers.vocabularies import FORMATS
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Import seed terms from tables, OBO, OBO Graph JSON, UMLS, CTD, HGNC or UniProt."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE", help="files, folders or archives")
        parser.add_argument("--name", required=True, help="the vocabulary to create or add to")
        parser.add_argument("--type", default="", help="semantic type of terms that have none")
        parser.add_argument("--format", choices=FORMATS, default="")
        parser.add_argument("--sources", default="", help="UMLS: only these, such as MSH,NCI")
        parser.add_argument("--term-types", default="", help="UMLS: only these, such as MH,PT,SY")
        parser.add_argument(
            "--all-types", action="store_true", help="UMLS: also concepts that have no BIOS type"
        )

    def perform(self, **options: Any) -> dict[str, Any]:
        job = create_import(
            Source.Kind.VOCABULARY,
            options["name"],
            options["files"],
            file_format=options["format"],
            default_type=options["type"],
            **{name: options[name] for name in ("sources", "term_types", "all_types")},
        )
        return self.in_foreground(job)
