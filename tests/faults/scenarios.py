"""Faults that strike a lab at work. Each takes the lab, and how many judgements go between them."""

import resource
import sqlite3
from contextlib import closing, suppress

from tests.faults.lab import inside, until

EXPORTS = 6


def _fails_for_everyone(lab):
    wanted = len(lab.failures) + 2 * len(lab.crowd)
    until(lambda: len(lab.failures) >= wanted)


def kill_the_server(lab, between):
    lab.work(between)
    lab.server.kill()
    lab.server.wait()
    lab.serve()
    lab.work(between)


def restart_postgres(lab, between, cluster, mode):
    lab.work(between)
    cluster.stop(mode)
    _fails_for_everyone(lab)
    cluster.start()
    lab.work(between)


def forbid_writing(lab, between):
    """What a full disk does, on any disk: the server's files cannot grow."""
    lab.work(between)
    usual = resource.prlimit(lab.server.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(lab.server.pid, resource.RLIMIT_FSIZE, (0, usual[1]))
    _fails_for_everyone(lab)
    resource.prlimit(lab.server.pid, resource.RLIMIT_FSIZE, usual)
    lab.work(between)


def fill_the_disk(lab, between):
    """Only for SQLite, in a home on a small disk of its own."""
    lab.work(between)
    # Or SQLite would go on for long in the room that its log already has.
    with closing(sqlite3.connect(lab.installation.home / "termloom.sqlite3", 60)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    with suppress(OSError), (filler := lab.installation.home / "filler").open("wb", 0) as file:
        while True:
            file.write(bytes(2**16))
    _fails_for_everyone(lab)
    filler.unlink()
    lab.work(between)


def run_two_workers(lab, between):
    lab.start("worker")
    until(lambda: len(list(lab.installation.home.glob("locks/worker-*"))) >= 2)
    lab.work(between)
    started = [lab.call(lab.tokens[0], "exports/graph/", {"format": "tsv"}) for _ in range(EXPORTS)]
    for job in started:
        until(lambda job=job: lab.call(lab.tokens[0], f"jobs/{job['id']}/")["ended_at"])


def publish(lab, between):
    lab.work(between)
    inside(lab.installation, "publish")
    lab.work(between)
