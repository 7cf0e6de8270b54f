from typing import Any

from django.core.management import CommandParser

from kg.importing.pubmed import create_fetch
from kg.readers.unpacking import read_all
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Fetch the abstracts of a PubMed query, or of a list of PMIDs, into a corpus."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--name", required=True, help="the corpus to create or add to")
        wanted = parser.add_mutually_exclusive_group(required=True)
        wanted.add_argument("--query", default="", help="as in PubMed's search box")
        wanted.add_argument("--pmids", metavar="FILE", help="a file that lists PMIDs")

    def perform(self, **options: Any) -> dict[str, Any]:
        files = [options["pmids"]] if options["pmids"] else []
        pmids = "\n".join(read_all(files, lambda file: [file.text()]))
        return self.in_foreground(create_fetch(options["name"], options["query"], pmids))
