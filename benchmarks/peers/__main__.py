"""Termloom beside Label Studio: deciding, annotating, importing, exporting and starting."""

import compileall
import json
import os
import secrets
import statistics
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks import harness
from benchmarks.peers import busy, items, keys, label_studio_side, termloom_side, timing
from benchmarks.peers.termloom_side import CURATORS
from tests import label_studio_server

OURS, THEIRS = "termloom", "label_studio"
PARTS = ("start", "pairs", "keys", "training", "publishing", "texts")
PACKAGES = ("termloom", "kg", "curation", "mlpipeline", "patents")
LATER_STARTS = 3


def compared(by_side, figure):
    """With the ratio, if both sides were measured."""
    if THEIRS not in by_side:
        return by_side
    ours, theirs = by_side[OURS][figure], by_side[THEIRS][figure]
    ratio = ours / theirs if figure == "per_second" else theirs / ours
    return by_side | {"times_faster": round(ratio, 1)}


def starts(servers):
    def seconds(serving):
        with ExitStack() as stack:
            return round(harness.timed(stack.enter_context, serving())[0], 2)

    first = {name: {"seconds": seconds(serving)} for name, serving in servers.items()}
    yield "first_start", compared(first, "seconds")
    later = {
        name: {"seconds": statistics.median(seconds(serving) for _ in range(LATER_STARTS))}
        for name, serving in servers.items()
    }
    yield "later_start", compared(later, "seconds")


def pairs(sides, second_server):
    curators = {name: side.curator(0) for name, side in sides.items()}
    with ExitStack() as stack:
        growing = second_server(stack).curator(0, items.every_other())
        times = timing.in_turns(curators | {"growing": growing})
    growing = times.pop("growing")
    yield "decide_and_next", compared(times, "median_ms")
    yield "with_one_growing_concept", compared(times | {OURS: growing}, "median_ms")
    teams = {name: [side.curator(n) for n in range(CURATORS)] for name, side in sides.items()}
    together = {name: timing.together(team) for name, team in teams.items()}
    yield "eight_curators", compared(together, "per_second")


def texts(sides, size):
    def imported(side, files):
        seconds, count = harness.timed(side.import_suggestions, files)
        return {"seconds": round(seconds, 2), "texts": count}

    def exported(side):
        seconds, content = harness.timed(side.export)
        work = [task["annotations"][0]["result"] for task in json.loads(content)]
        counts = {"texts": len(work), "spans": sum(map(len, work))}
        return {"seconds": round(seconds, 2), "megabytes": round(len(content) / 1e6, 1)} | counts

    files = items.task_files(size, "predictions")
    figures = {name: imported(side, files) for name, side in sides.items()}
    yield "import_with_suggestions", compared(figures, "seconds")
    times = timing.in_turns({name: side.annotator() for name, side in sides.items()})
    yield "annotate_and_next", compared(times, "median_ms")
    ours, files = sides[OURS], items.task_files(size, "annotations")
    yield "beside_importing", timing.beside(ours.curator(0), ours.finish_all, files)
    if THEIRS in sides:
        sides[THEIRS].finish_all()
    yield "export", compared({name: exported(side) for name, side in sides.items()}, "seconds")


def at_size(size, parts, home, peer, is_largest):
    def server(stack):
        copy = stack.enter_context(harness.workplace(None)) / "home"
        installation = termloom_side.installed(copy, home)
        os.sync()  # Or the first commits would wait for the copy to reach the disk.
        url = stack.enter_context(termloom_side.serving(installation))
        return termloom_side.TermloomSide(installation, url, size)

    with ExitStack() as stack:
        sides = {OURS: (ours := server(stack))} | ({THEIRS: peer(size)} if peer else {})
        if "pairs" in parts:
            yield from pairs(sides, server)
        if "keys" in parts:
            yield "key_to_next_card", keys.key_to_next_card(ours.url)
        if "training" in parts and is_largest:
            yield "beside_training", busy.beside_training(ours)
        if "publishing" in parts and is_largest:
            yield "beside_publishing", busy.beside_publishing(ours)
        if "texts" in parts:
            yield from texts(sides, size)


def collected(figures):
    """Each is also shown as it comes, since a run takes minutes."""
    found = {}
    for name, value in figures:
        print(name, json.dumps(value), file=sys.stderr, flush=True)
        found[name] = value
    return found


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--alone", action="store_true", help="without Label Studio")
    options = parser.parse_args()
    if not options.alone and not (venv := label_studio_server.installed()):
        raise SystemExit("Install Label Studio with: make test-label-studio")
    for package in PACKAGES:  # As pip does when it installs them.
        compileall.compile_dir(Path(__file__).parents[2] / package, quiet=1)
    with harness.workplace(options.keep) as folder, ExitStack() as stack:
        scratch, peer = stack.enter_context(harness.workplace(None)), None
        servers = {OURS: partial(termloom_side.serving, termloom_side.installed(scratch / OURS))}
        if not options.alone:
            token = secrets.token_hex(20)
            servers[THEIRS] = partial(label_studio_side.serving, venv, scratch / THEIRS, token)
        figures = collected(starts(servers)) if "start" in options.only else {}
        if not options.alone:
            admin = stack.enter_context(servers[THEIRS]())
            team = [admin.sign_up(f"curator{n}@example.org") for n in range(CURATORS)]
            peer = partial(label_studio_side.LabelStudioSide, admin, team)
            figures[THEIRS] = admin.version
        for size in options.sizes:
            home, is_largest = termloom_side.home_with(size, folder), size == max(options.sizes)
            figures[str(size)] = collected(at_size(size, options.only, home, peer, is_largest))
    harness.report(**figures)


if __name__ == "__main__":
    main()
