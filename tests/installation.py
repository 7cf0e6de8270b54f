"""Termloom as a user runs it: its own processes, home and database."""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

PASSWORD = "loom-for-tests-only"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Installation(ExitStack):
    def __init__(self, home, python=sys.executable, *, copy_of=None, url=None):
        """`copy_of` is an idle installation, whose database saves this one the migrations.

        `url` is a database to use as it is, or '' for SQLite.
        """
        super().__init__()
        self.home, self.python = home, python
        self.environment = os.environ | {"TERMLOOM_HOME": str(home)}
        self.environment.pop("DJANGO_SETTINGS_MODULE", None)
        if url is not None:
            self.environment["DATABASE_URL"] = url
        elif (url := os.environ.get("DATABASE_URL", "")).startswith("postgres"):
            name = self.database = f"termloom_test_{secrets.token_hex(6)}"
            template = copy_of.database if copy_of else "DEFAULT"
            server = self.enter_context(psycopg.connect(url, autocommit=True))
            server.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
            self.callback(server.execute, f"DROP DATABASE {name} WITH (FORCE)")
            self.environment["DATABASE_URL"] = urlsplit(url)._replace(path=name).geturl()
        else:
            self.environment.pop("DATABASE_URL", None)
            if copy_of:
                shutil.copytree(copy_of.home, home)

    def command(self, *arguments):
        return [self.python, "-P", "-m", "termloom", *map(str, arguments)]

    def attempt(self, *arguments, stdin=""):
        return subprocess.run(
            self.command(*arguments),
            env=self.environment,
            input=stdin,
            capture_output=True,
            text=True,
        )

    def run(self, *arguments, stdin=""):
        done = self.attempt(*arguments, "--json", stdin=stdin)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def python_says(self, *arguments):
        """Runs a program from the checkout, with this installation's settings."""
        done = subprocess.run(
            [self.python, *map(str, arguments)],
            env=self.environment | {"DJANGO_SETTINGS_MODULE": "termloom.settings"},
            cwd=Path(__file__).parents[1],
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def add_user(self, name, role):
        self.run("adduser", name, "--role", role, "--password-stdin", stdin=PASSWORD)

    @contextmanager
    def serving(self, command="serve", wait_for=r"http://\S+"):
        """Yields the first address printed that matches `wait_for`."""
        self.port = free_port()
        with subprocess.Popen(
            self.command(command, "--port", self.port),
            env=self.environment,
            stdout=subprocess.PIPE,
            text=True,
        ) as server:
            try:
                yield next(
                    found[0] for line in server.stdout if (found := re.search(wait_for, line))
                )
            finally:
                server.terminate()
