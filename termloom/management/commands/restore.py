from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from kg import jobs
from termloom.accounts import audit
from termloom.backups.restoring import restore
from termloom.management.base import TermloomCommand, migrate_if_needed


class Command(TermloomCommand):
    help = "Restore a backup into an empty installation, on SQLite or PostgreSQL."
    migrates_first = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)

    def perform(self, **options: Any) -> dict[str, Any]:
        with jobs.lock("migrate"):
            result = restore(options["file"])
        migrate_if_needed()
        audit.record(None, None, "restore", f"{options['file'].name}, of {result['made_at']}")
        return result
