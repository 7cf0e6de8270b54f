from typing import Any

from django.core.management import CommandParser

from curation.gold import sets
from kg.errors import UserError
from kg.models import Job
from kg.readers.unpacking import read_all
from mlpipeline import cross_validation, validation_reports
from mlpipeline.management.options import add_set_option, overrides_in
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Cross-validate the tagger on a gold set, by whole documents."

    def add_arguments(self, parser: CommandParser) -> None:
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("--gold", metavar="NAME")
        what.add_argument("--resume", type=int, metavar="JOB", help="go on with one that stopped")
        parser.add_argument("--folds", type=int, default=5)
        parser.add_argument("--splits", metavar="FILE", help="the ids to score, a fold a line")
        add_set_option(parser)

    def perform(self, **options: Any) -> dict[str, Any]:
        if options["gold"]:
            files = [options["splits"]] if options["splits"] else []
            splits = "".join(read_all(files, lambda file: [file.text()]))
            gold_set, overrides = sets.named(options["gold"]), overrides_in(options)
            job = cross_validation.create_validation(gold_set, overrides, options["folds"], splits)
        elif found := Job.objects.filter(pk=options["resume"]).first():
            job = cross_validation.resume(found)
        else:
            raise UserError(f"There is no job {options['resume']}.")
        self.stderr.write(f"If it stops, go on with: termloom cross_validate --resume {job.pk}")
        return self.in_foreground(job) | validation_reports.report_on(job)
