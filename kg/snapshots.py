"""A job that reads one moment of the database for minutes, and can still be watched and stopped."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from django.db import connection, connections

from kg import database, jobs

Progress = Callable[[int, int], None]


@contextmanager
def reporting_snapshot(reporter: jobs.Reporter) -> Iterator[Callable[[str], Progress]]:
    """Yields a function that names the next step, and returns the one to report its progress."""
    # A snapshot's connection cannot write the job's row, so another thread's does. Inside a
    # transaction it is the other way round: only this connection can.
    in_transaction = connection.in_atomic_block
    with ThreadPoolExecutor(1) as other, database.snapshot():

        def call(function: Callable[..., None], *arguments: object) -> None:
            if in_transaction:
                function(*arguments)
            else:
                other.submit(function, *arguments).result()

        def step(name: str) -> Progress:
            call(reporter.step, name)
            return lambda done, total: call(reporter.progress, done, total)

        try:
            yield step
        finally:
            other.submit(connections.close_all)
