from typing import Any

from django.core.management import CommandParser

from curation.gold import label_maps
from curation.gold.importing import create_import
from curation.management.options import add_map_option
from kg.annotated.raters import LAYOUTS
from kg.annotated.reading import FORMATS
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Import annotated documents into a gold set, as gold, a rater's work or suggestions."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE", help="files, folders or archives")
        parser.add_argument("--name", required=True, help="the gold set to create or add to")
        parser.add_argument("--annotator", default="", metavar="USER", help="whose work this is")
        parser.add_argument(
            "--raters",
            choices=LAYOUTS,
            default="",
            help="what each rater has; default: tell from the files",
        )
        parser.add_argument(
            "--empty-is-unfinished",
            action="store_true",
            help="a document without spans is not done yet",
        )
        parser.add_argument(
            "--as-suggestions",
            action="store_true",
            help="the spans are a machine's, for annotators to check",
        )
        parser.add_argument("--format", choices=FORMATS, default="")
        parser.add_argument(
            "--first-sentence", default="", help="CoNLL: the sentence that starts each document"
        )
        parser.add_argument(
            "--documents", default="", metavar="TABLE", help="each document's id and date, in order"
        )
        add_map_option(parser)

    def perform(self, **options: Any) -> dict[str, Any]:
        job = create_import(
            options["name"],
            options["files"],
            file_format=options["format"],
            annotator=options["annotator"],
            layout=options["raters"],
            empty_is_unfinished=options["empty_is_unfinished"],
            as_suggestions=options["as_suggestions"],
            first_sentence=options["first_sentence"],
            table=options["documents"],
            mapping=label_maps.parse(options["map"]),
        )
        return self.in_foreground(job)
