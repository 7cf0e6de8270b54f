import argparse
import signal
import threading
from typing import Any

from django.core.management import CommandParser

from kg import jobs
from termloom import supervisor
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Run background jobs without the web server."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--queue", choices=jobs.QUEUES, help=argparse.SUPPRESS)

    def perform(self, **options: Any) -> dict[str, Any]:
        if options["queue"]:
            supervisor.work(options["queue"])
            return {}
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with supervisor.workers():
            self.stdout.write("Waiting for jobs. Stop with Ctrl+C.")
            self.stdout.flush()
            threading.Event().wait()
        return {}
