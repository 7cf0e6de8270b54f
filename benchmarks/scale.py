"""Response times over HTTP on a generated graph of BIOS's size, or of a fifth of it on SQLite.

For PostgreSQL, DATABASE_URL names a server on which a database may be created. With --keep, that
database stays too.
"""

import os
import statistics
import time
from collections import defaultdict
from contextlib import ExitStack
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
from django.db import connection
from django.test import Client

from benchmarks import generated_names, harness
from tests.installation import Installation

TERMS = {"postgres": 5_000_000, "sqlite": 1_000_000}
TARGET_MS = 100
PEOPLE = 20
# Each of the other pages is asked for so often, or for so long.
OTHERS_REQUESTS, OTHERS_SECONDS = 7, 3
CSRF = "x" * 32


def database_for(options, stack):
    if options.database == "sqlite":
        return ""
    if not (url := os.environ.get("DATABASE_URL", "")).startswith("postgres"):
        raise SystemExit("Set DATABASE_URL to a PostgreSQL server.")
    server = stack.enter_context(psycopg.connect(url, autocommit=True))
    name = f"termloom_scale_{options.terms if options.keep else os.getpid()}"
    if not server.execute("SELECT 1 FROM pg_database WHERE datname = %s", [name]).fetchone():
        server.execute(f"CREATE DATABASE {name}")
    if not options.keep:
        stack.callback(server.execute, f"DROP DATABASE {name} WITH (FORCE)")
    return urlsplit(url)._replace(path=name).geturl()


def fill(terms):
    from benchmarks import bulk_loading, large_graph
    from kg import database
    from kg.graph import search_index
    from kg.models import Graph, Job

    if Job.objects.exists():
        raise SystemExit("An earlier run was stopped while it generated the graph. Start afresh.")
    with bulk_loading.indexes_built_afterwards():
        version = large_graph.generate(terms, generated_names.hpo_words())
    database.refresh_statistics()
    search_index.build(version)
    database.refresh_statistics()
    Graph.objects.update(live=version)


def read_into_memory():
    """As on a server that has been in use. PostgreSQL allows it to a superuser only."""
    from kg import database

    if connection.vendor == "sqlite":
        with Path(connection.settings_dict["NAME"]).open("rb") as file:
            while file.read(2**24):
                pass
        return True
    if database.select("SHOW is_superuser") != [("on",)]:
        return False
    database.execute("CREATE EXTENSION IF NOT EXISTS pg_prewarm")
    database.select(
        """SELECT pg_prewarm(oid, 'read') FROM pg_class WHERE relkind IN ('r', 'i', 't')
        AND relnamespace IN (to_regnamespace(current_schema), to_regnamespace('pg_toast'))"""
    )
    return True


class Visitors:
    """Signed-in admins who take turns, so that each is dealt other cards."""

    def __init__(self, url):
        from termloom.accounts import tokens
        from termloom.accounts.models import User

        self.address, self.headers, self.turn = urlsplit(url).netloc, [], 0
        for n in range(PEOPLE):
            user, client = (
                User.objects.get_or_create(username=f"visitor-{n}", role="admin")[0],
                Client(),
            )
            client.force_login(user)
            cookies = [f"{name}={cookie.value}" for name, cookie in client.cookies.items()]
            self.headers.append(
                {"Cookie": "; ".join([*cookies, f"csrftoken={CSRF}"]), "X-CSRFToken": CSRF}
            )
        self.token = {"Authorization": f"Bearer {tokens.issue(user, 'benchmark', 'read')[1]}"}

    def milliseconds(self, request):
        self.turn += 1
        own = self.token if request.path.startswith("/api/") else self.headers[self.turn % PEOPLE]
        http, started = HTTPConnection(self.address), time.perf_counter()
        method = "POST" if request.body else "GET"
        http.request(method, request.path, request.body, own | request.headers)
        response = http.getresponse()
        page = response.read().decode()
        took = 1000 * (time.perf_counter() - started)
        http.close()
        if response.status != 200 or request.shows not in page:
            raise SystemExit(f"{request.path} gave status {response.status}: {page[:300]}")
        return took


def against_the_target(visitors, kinds, count):
    """The kinds take turns, so that a busy moment falls on all of them."""
    times = defaultdict(list)
    for _ in range(count + 1):
        for name, draw in kinds.items():
            times[name].append(visitors.milliseconds(draw()))
    # The first request of a kind compiles its templates.
    return {name: harness.percentiles(own[1:]) for name, own in times.items()}


def briefly(visitors, draw):
    times = [visitors.milliseconds(draw()) for _ in range(2)]
    while len(times) < OTHERS_REQUESTS and sum(times) < 1000 * OTHERS_SECONDS:
        times.append(visitors.milliseconds(draw()))
    return {"first_ms": round(times[0]), "then_median_ms": round(statistics.median(times[1:]))}


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("database", choices=TERMS)
    parser.add_argument("--terms", type=int, help="default: 5 million, or 1 million on SQLite")
    parser.add_argument("--requests", type=int, default=100, help="of each kind that has a target")
    parser.add_argument("--others", action="store_true", help="time the other pages instead")
    parser.add_argument("--only", default="", help="the kinds whose names hold this text")
    options = parser.parse_args()
    options.terms = options.terms or TERMS[options.database]
    with harness.workplace(options.keep) as folder, ExitStack() as stack:
        installation = Installation(folder / "home", url=database_for(options, stack))
        harness.use_in_this_process(installation)
        from benchmarks.scale_requests import Requests
        from kg.graph import store

        if not store.live_version_id():
            fill(options.terms)
        is_warm = read_into_memory()
        requests = Requests(store.live_version())
        every = requests.others() if options.others else requests.with_a_target()
        kinds = {name: draw for name, draw in every.items() if options.only in name}
        visitors = Visitors(stack.enter_context(installation.serving()).rstrip("/"))
        if options.others:
            figures = {name: briefly(visitors, draw) for name, draw in kinds.items()}
        else:
            figures = against_the_target(visitors, kinds, options.requests)
            figures["missed"] = [name for name in kinds if figures[name]["p95_ms"] > TARGET_MS]
        harness.report(
            database=options.database, graph=requests.sizes(), read_into_memory=is_warm, **figures
        )


if __name__ == "__main__":
    main()
