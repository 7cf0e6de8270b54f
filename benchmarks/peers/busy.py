"""Decide + next while Termloom trains a tagger on every core, or publishes a graph."""

import subprocess
import time

from benchmarks.peers import termloom_side, timing
from termloom import demo

TRAINING_SECONDS = 15
SETTING, ENDLESS = "tagger.steps", 100_000


def _beside_the_tagger(side, curator):
    while not (runs := side.call("GET", "jobs/?kind=run&status=running").json()["results"]):
        time.sleep(0.5)
    number = runs[0]["id"]
    while (job := side.job(number))["step"] != "Train the tagger" or job["total"] != ENDLESS:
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
    side.call("POST", "runs/", json={"settings": {SETTING: ENDLESS}})
    figures = {"worker": _beside_the_tagger(side, curator)}
    with subprocess.Popen(
        installation.command("run", "--set", f"{SETTING}={ENDLESS}"),
        env=installation.environment,
        stderr=subprocess.DEVNULL,
    ) as run:
        try:
            return figures | {"command": _beside_the_tagger(side, curator)}
        finally:
            run.terminate()


def beside_publishing(side):
    curator = side.curator(0)
    with termloom_side.publishing(side.installation, side.size) as process:
        figures = timing.beside(curator, process.wait)
    if process.returncode:
        raise SystemExit("Publishing failed.")
    return figures
