from typing import Any

from django.core.management import CommandParser

from curation.gold import label_maps, sets
from curation.gold.exporting import EVERY_RATER, export_gold
from curation.management.options import add_map_option
from kg import jobs
from kg.annotated.writing import FORMATS
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Write a gold set's adjudicated documents, a frozen version, or its raters' own work."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--format", choices=FORMATS, default="jsonl")
        parser.add_argument("-o", "--output", required=True, help="a file, a folder or a .zip")
        whose = parser.add_mutually_exclusive_group()
        whose.add_argument("--annotator", default="", metavar="USER")
        whose.add_argument("--each-annotator", action="store_true", help="a file or folder each")
        whose.add_argument("--frozen", type=int, default=0, metavar="N", help="a version's number")
        parser.add_argument("--split", action="store_true", help="write train, dev and test")
        add_map_option(parser)

    def perform(self, **options: Any) -> dict[str, Any]:
        gold_set = sets.named(options["name"])
        job = jobs.create(
            "export",
            f"Export {gold_set}",
            export_gold,
            gold_set_id=gold_set.pk,
            output=options["output"],
            file_format=options["format"],
            annotator=EVERY_RATER if options["each_annotator"] else options["annotator"],
            version=options["frozen"],
            split=options["split"],
            mapping=label_maps.parse(options["map"]),
        )
        return self.in_foreground(job)
