from typing import Any

from django.core.management import CommandParser

from kg.errors import UserError
from mlpipeline import versions
from termloom.management.base import TermloomCommand

CHANGES = {
    "publish": versions.create_approval,
    "discard": versions.create_discard,
    "rollback": versions.create_rollback,
}


class Command(TermloomCommand):
    help = "List or compare the graph's versions, publish or discard a held one, or roll back."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", nargs="?", choices=["list", "compare", *CHANGES])
        parser.add_argument(
            "runs", nargs="*", type=int, metavar="RUN", help="default for compare: the newest two"
        )

    def perform(self, **options: Any) -> dict[str, Any]:
        action, runs, kept = options["action"], options["runs"], versions.kept()
        if action in CHANGES:
            if len(runs) > 1:
                raise UserError(f"Name at most one run to {action}.")
            return self.in_foreground(CHANGES[action](*runs))
        if action == "compare":
            runs = runs or [version.job_id for version in kept.values()][:2][::-1]
            if len(runs) != 2:
                raise UserError("Comparing takes two versions: the old run, then the new.")
            return self.in_foreground(versions.create_comparison(runs[0], runs[1]))
        return {
            role: {"run": own.job_id, "terms": own.term_count, "concepts": own.concept_count}
            for role, own in kept.items()
        }
