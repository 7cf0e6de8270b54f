"""Decide + next while Termloom trains a tagger on every core, or publishes a graph."""

import subprocess
import time

from benchmarks.peers import termloom_side, timing
from termloom import demo

TRAINING_SECONDS = 15


def _newest_run(side):
    return side.call("GET", "jobs/?kind=run").json()["results"][0]["id"]


def _beside_the_tagger(side, curator, number):
    while (job := side.job(number))["step"] != "Train the tagger" or not job["done"]:
        if job["ended_at"]:
            raise SystemExit("The run ended without training a tagger.")
        time.sleep(0.5)
    figures = timing.beside(curator, time.sleep, TRAINING_SECONDS)
    figures["training_steps"] = side.job(number)["done"] - job["done"]
    side.call("POST", f"jobs/{number}/cancel/")
    while side.call("GET", f"jobs/{number}/").json()["status"] == "running":
        time.sleep(0.2)
    return figures


def beside_training(side):
    """A run on the demo's text, started through the server and then as a command."""
    installation, curator = side.installation, side.curator(0)
    installation.run("import_vocabulary", demo.write_files(installation.home)[1], "--name", "HPO")
    first = side.call("POST", "runs/", json={}).json()["id"]
    figures = {"worker": _beside_the_tagger(side, curator, first)}
    with subprocess.Popen(
        installation.command("run"),
        env=installation.environment,
        stderr=subprocess.DEVNULL,
    ) as run:
        try:
            while (second := _newest_run(side)) == first:
                if run.poll() is not None:
                    raise SystemExit("The command did not start a run.")
                time.sleep(0.5)
            return figures | {"command": _beside_the_tagger(side, curator, second)}
        finally:
            run.terminate()


def beside_publishing(side):
    curator = side.curator(0)
    with termloom_side.publishing(side.installation, side.size) as process:
        figures = timing.beside(curator, process.wait)
    if process.returncode:
        raise SystemExit("Publishing failed.")
    return figures
