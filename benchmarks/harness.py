"""What every benchmark needs: the public data, a folder to work in, timing and its report."""

import argparse
import json
import os
import statistics
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import django
from django.core.management import call_command


def public_data():
    folder = Path(os.environ.get("TERMLOOM_TEST_DATA", "absent"))
    if not folder.is_dir():
        raise SystemExit("Set TERMLOOM_TEST_DATA to the public data; see docs/benchmarks.md.")
    return folder


def parser(description):
    made = argparse.ArgumentParser(description=description)
    made.add_argument("--keep", type=Path, help="work in this folder, reusing what it holds")
    return made


@contextmanager
def workplace(keep):
    with tempfile.TemporaryDirectory() as scratch:
        folder = (keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        yield folder


def use_in_this_process(installation):
    """Point Django at an installation. Its models can be imported only afterwards."""
    os.environ.update(installation.environment, DJANGO_SETTINGS_MODULE="termloom.settings")
    django.setup()
    call_command("migrate", verbosity=0)


def timed(action, *arguments):
    started = time.perf_counter()
    value = action(*arguments)
    return time.perf_counter() - started, value


def percentiles(milliseconds):
    cuts = statistics.quantiles(milliseconds, n=20, method="inclusive")
    return {"n": len(milliseconds), "median_ms": round(cuts[9], 1), "p95_ms": round(cuts[18], 1)}


def report(**figures):
    print(json.dumps(figures | {"cores": os.cpu_count()}, indent=1, ensure_ascii=False), flush=True)


def plot(path, curves, **labels):
    """Each curve is y by x."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    for (label, curve), style in zip(curves.items(), ("solid", "dashed", "dotted"), strict=False):
        marker = "o" if len(curve) < 20 else None
        axes.plot(curve.keys(), curve.values(), label=label, linestyle=style, marker=marker)
    axes.set(**labels)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110)
