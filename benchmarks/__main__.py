"""Runs the benchmarks behind docs/benchmarks.md, one after another, and keeps what each prints."""

import argparse
import subprocess
import sys
from functools import partial
from pathlib import Path

from benchmarks import harness

SPEED = [
    "peers",
    "scale sqlite",
    "scale postgres",
    "terms grouping neighbours encoding matching --exact-share 0.2",
    "streaming --documents 500",
    "tagging_speed",
    "patents speed",
    "pipeline --set tagger.steps=100 --set encoder.steps=10",
    "api",
    "exports",
    "editor speed effort",
    "analysis generated",
    "inputs",
    "faults",
    "gpu",
]
QUALITY = [
    "tagging dictionary biored supervised",
    "cleaning --development",
    "decisions --at 100 300",
    "mapping",
    "synonyms hpo medic mesh-chemicals",
    "curator hpo",
    "patents folds silver",
    "patents methods --set tagger.layers=6 --set tagger.steps=120 --set tagger.lm_steps=40",
    "chinese_terms",
    "analysis patents",
    "analysis abstracts",
    "relations",
    "may_treat",
    "translation --set encoder.steps=300",
]


def chosen(names):
    groups = {"speed": SPEED, "quality": QUALITY}
    return [
        command
        for group, commands in groups.items()
        for command in commands
        if not names or {group, command.split()[0]} & {*names}
    ]


def main():
    known = ["speed", "quality", *sorted({command.split()[0] for command in chosen([])})]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", choices=known, help="default: all")
    parser.add_argument("-o", "--output", type=Path, default=Path("build/benchmarks"))
    options, failed = parser.parse_args(), []
    options.output.mkdir(parents=True, exist_ok=True)
    for command in chosen(options.names):
        name = "-".join(command.partition(" --")[0].split())
        print(f"{command} ...", end=" ", flush=True)
        with (path := options.output / f"{name}.json").open("wb") as output:
            arguments = [sys.executable, "-m", *f"benchmarks.{command}".split()]
            seconds, status = harness.timed(partial(subprocess.call, arguments, stdout=output))
        print(f"{'failed' if status else path} after {seconds:.0f} s")
        failed += [name] * bool(status)
    if failed:
        raise SystemExit(f"These did not finish: {', '.join(failed)}")


if __name__ == "__main__":
    main()
