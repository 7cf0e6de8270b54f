from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from curation.gold import agreement, comparison, sets
from curation.models.gold import Machine
from kg.errors import UserError
from kg.exporting import replacing_file
from kg.text.spans import MATCHINGS
from mlpipeline.predictions import create_prediction
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "F1 between a gold set's raters, over the documents that both of a pair have finished."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--matching", choices=MATCHINGS, default="strict")
        parser.add_argument(
            "--with", action="append", default=[], choices=Machine.values, help="add it as a rater"
        )
        parser.add_argument("--csv", metavar="FILE", help="write every figure, for all matchings")

    def perform(self, **options: Any) -> dict[str, Any]:
        gold_set, notes = sets.named(options["name"]), []
        for machine in options["with"]:
            notes += self.in_foreground(create_prediction(gold_set, machine))["notes"]
        shared = comparison.shared_passages(gold_set, None, options["with"])
        if not shared:
            raise UserError(
                " ".join([f"No document of {gold_set} has two finished raters.", *notes])
            )
        relations = comparison.shared_relations(gold_set, None)
        if options["csv"]:
            with replacing_file(Path(options["csv"])) as target:
                target.write_bytes(agreement.as_csv(gold_set, shared, relations))
        report = agreement.report(shared, gold_set.label_names, options["matching"])
        result = _figures(report) | {
            "matching": report.matching,
            "documents": len(report.documents),
        }
        if relations:
            report = agreement.report(relations, gold_set.relation_names, options["matching"])
            result |= {f"relation_{name}": value for name, value in _figures(report).items()}
        return result | {"notes": notes}


def _figures(report: agreement.Report) -> dict[str, Any]:
    return {
        "f1": report.micro.f1,
        "low": report.micro.low,
        "high": report.micro.high,
        "macro_f1": report.macro.f1,
        "pairs": {" & ".join(pair.raters): pair.micro.f1 for pair in report.pairs},
        "labels": {label: figure.f1 for label, figure in report.labels.items()},
    }
