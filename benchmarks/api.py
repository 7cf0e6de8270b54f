"""The cost of API requests on a large generated graph, in the server's own process."""

import json
import statistics
import subprocess
import time
from urllib.parse import urlencode

from django.db import connection
from django.test import Client

from benchmarks import harness
from tests.installation import Installation

REPEATS = 5


def requests(size):
    from kg.models import Term

    names = list(Term.objects.filter(pk__in=range(1, size, size // 1000)).values_list("text"))
    names = [name for (name,) in names][:1000]

    def reconcile(texts):
        queries = json.dumps({f"q{n}": {"query": text} for n, text in enumerate(texts)})
        return "reconcile/", urlencode({"queries": queries}), "application/x-www-form-urlencoded"

    def answers(turn):
        pairs = (f"synonym:{n}:{n + 1}" for n in range(1 + 200 * turn, 200 * (turn + 1), 2))
        return {"items": [{"subject": pair, "answer": "same"} for pair in pairs]}

    return {
        "100 concepts": lambda turn: ("concepts/",),
        "100 terms": lambda turn: ("terms/",),
        "a concept": lambda turn: ("concepts/TL:0099999/",),
        "a term by its text": lambda turn: (f"terms/?{urlencode({'text': names[-1]})}",),
        "lookup of 1,000 names": lambda turn: ("lookup/", {"texts": names}, "application/json"),
        "reconciling 100 known names": lambda turn: reconcile(names[:100]),
        "reconciling an unknown name": lambda turn: reconcile(["renal abnormality"]),
        "100 answers in bulk": lambda turn: ("answers/bulk/", answers(turn), "application/json"),
    }


def measure(client, request):
    milliseconds, queries = [], []

    def count(execute, sql, *others):
        queries.append(sql)
        return execute(sql, *others)

    for turn in range(REPEATS):
        path, *body = request(turn)
        started = time.process_time()
        with connection.execute_wrapper(count):
            response = (client.post if body else client.get)(f"/api/v1/{path}", *body)
        milliseconds.append(1000 * (time.process_time() - started))
        assert response.status_code == 200, response.content
    return {"cpu_ms": round(statistics.median(milliseconds), 1), "queries": len(queries) // REPEATS}


def deep_page(client, path):
    """The 100 rows that follow the first 100,000."""
    following = f"/api/v1/{path}&limit=500"
    for _ in range(200):
        following = client.get(following).json()["next"]
    return lambda turn: (f"{following.partition('/api/v1/')[2]}&limit=100",)


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--terms", type=int, default=500_000)
    options = parser.parse_args()
    with harness.workplace(options.keep) as folder, Installation(folder / "home") as installation:
        harness.use_in_this_process(installation)
        from kg.graph import store
        from termloom.accounts import tokens
        from termloom.accounts.models import User

        if not store.live_version_id():
            generate = [installation.python, "-m", "benchmarks.generated_graph", str(options.terms)]
            subprocess.run(generate, check=True)
        user, _ = User.objects.get_or_create(username="benchmark", role="curator")
        _, secret = tokens.issue(user, "benchmark", "write")
        client = Client(headers={"Host": "localhost", "Authorization": f"Bearer {secret}"})
        asked = {
            f"100 concepts by {order}, 100,000 rows in": deep_page(
                client, f"concepts/?order={order}"
            )
            for order in ("id", "mentions")
        }
        figures = {n: measure(client, r) for n, r in (asked | requests(options.terms)).items()}
        harness.report(terms=options.terms, **figures)


if __name__ == "__main__":
    main()
