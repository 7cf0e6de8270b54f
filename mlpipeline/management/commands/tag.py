from typing import Any

from django.core.management import CommandParser

from mlpipeline.ner.networks import ARITHMETICS
from mlpipeline.tagging import FORMATS, create_tagging
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Mark the terms in documents with a trained tagger. Labels in the input are ignored."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE", help="files, folders or archives")
        parser.add_argument("--format", choices=FORMATS, default="jsonl", help="of the output")
        parser.add_argument("-o", "--output", required=True)
        parser.add_argument("--model", default="", help="a folder or hub id; default: the latest")
        parser.add_argument("--arithmetic", choices=ARITHMETICS, default="auto")

    def perform(self, **options: Any) -> dict[str, Any]:
        arguments = {name: options[name] for name in ("files", "output", "model", "arithmetic")}
        return self.in_foreground(create_tagging(options["format"], **arguments))
