"""What every Termloom command shares: a ready database, clear errors, progress and --json."""

import json
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock
from tqdm import tqdm

from kg import jobs
from kg.errors import UserError
from kg.models import Job


def migrate_if_needed() -> None:
    with FileLock(settings.TERMLOOM_HOME / "locks" / "migrate"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)


def _lines(result: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in result.items():
        name = prefix + (key if prefix else key.replace("_", " "))
        for each in value if isinstance(value, list) else [value]:
            yield from _lines(each, f"{name}, ") if isinstance(each, dict) else [f"{name}: {each}"]


class TermloomCommand(BaseCommand):
    migrates_first = True
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--json", action="store_true", help="print one JSON object")
        return parser

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            if self.migrates_first:
                migrate_if_needed()
            result = self.perform(**options)
        except UserError as error:
            raise CommandError(error) from error
        except OSError as error:
            raise CommandError(f"{error.filename or 'System'}: {error.strerror}") from error
        except OperationalError as error:
            raise CommandError(f"The database failed: {error}") from error
        if options["json"]:
            self.stdout.write(json.dumps(result))
        else:
            for line in _lines(result):
                self.stdout.write(line)

    def perform(self, **options: Any) -> dict[str, Any]:
        """Do the command's work and return what to print."""
        raise NotImplementedError

    def in_foreground(self, job: Job) -> dict[str, Any]:
        if job.kind in jobs.MODEL_KINDS and jobs.worker_is_alive():
            jobs.give_way()
        with tqdm(disable=None, leave=False) as bar:

            def show(step: str, done: int, total: int) -> None:
                if (step, total or None) != (bar.desc, bar.total):
                    bar.set_description_str(step)
                    bar.total = total or None
                    bar.reset()
                bar.update(done - bar.n)

            return jobs.execute(job, listener=None if bar.disable else show)
