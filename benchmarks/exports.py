"""Time, peak memory and size of each export, and of releases, on a generated graph."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import harness
from tests.installation import Installation

FORMATS = ("tsv", "parquet", "bios", "obo", "skos", "kgx", "graphml", "scispacy")


def measure(installation, *arguments):
    """One command in a process of its own, start-up included. Also returns its result."""
    started, command = time.perf_counter(), installation.command(*arguments, "--json")
    with subprocess.Popen(command, env=installation.environment, stdout=subprocess.PIPE) as child:
        result = json.loads(child.stdout.read())
        *_, usage = os.wait4(child.pid, 0)
    return {
        "seconds": round(time.perf_counter() - started, 1),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_mb": round(usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)),
    }, result


def megabytes(folder):
    return round(sum(path.stat().st_size for path in Path(folder).rglob("*")) / (1 << 20))


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--terms", type=int, default=1_000_000)
    parser.add_argument("--only", nargs="+", choices=[*FORMATS, "release"])
    options = parser.parse_args()
    chosen = options.only or [*FORMATS, "release"]
    with harness.workplace(options.keep) as folder, Installation(folder / "home") as installation:
        is_new = not (folder / "home").exists()
        releases = installation.run("list_releases")["count"]
        if is_new:
            generate = [sys.executable, "-m", "benchmarks.generated_graph", str(options.terms)]
            settings = {"DJANGO_SETTINGS_MODULE": "termloom.settings"}
            subprocess.run(generate, env=installation.environment | settings, check=True)
        figures = {"start-up alone": measure(installation, "list_releases")[0]}
        for name in (name for name in FORMATS if name in chosen):
            with tempfile.TemporaryDirectory(dir=folder) as output:
                own, result = measure(installation, "export_graph", "--format", name, "-o", output)
                figures[name] = own | {"terms": result["terms"], "size_mb": megabytes(output)}
        if "release" in chosen:
            # The other formats only add the times above.
            for step, title in enumerate(["release, Parquet alone", "the next, compared with it"]):
                name = f"r{releases + step}"
                figures[title] = measure(
                    installation, "create_release", name, "--format", "parquet"
                )[0]
        harness.report(**figures)


if __name__ == "__main__":
    main()
