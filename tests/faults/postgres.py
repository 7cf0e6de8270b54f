"""A PostgreSQL cluster of our own, which may be stopped at will."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote


def programs():
    found = shutil.which("pg_ctl") or max(
        Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None
    )
    return found and Path(found).parent


class Cluster:
    def __init__(self, folder):
        self.folder, self.url = folder, f"postgres://postgres@{quote(folder, safe='')}/postgres"
        # PostgreSQL refuses to run as root.
        self.user = "postgres" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(folder, self.user)
        self._run("initdb", "--no-sync", "--auth=trust", "--encoding=UTF8", "--username=postgres")

    def _run(self, program, *arguments):
        command = [programs() / program, "-D", "data", *arguments]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, capture_output=True)

    def start(self):
        self._run("pg_ctl", "-l", "log", "-o", f"-k {self.folder} -c listen_addresses=''", "start")

    def stop(self, mode="immediate"):
        self._run("pg_ctl", "-m", mode, "stop")


@contextmanager
def cluster():
    with tempfile.TemporaryDirectory() as folder:
        (made := Cluster(folder)).start()
        try:
            yield made
        finally:
            made.stop()
