"""What a simulated curator's decisions on the training text add to the tagger's F1.

The boundary and term queues, against mentions chosen at random. Each point is a retrained tagger.
"""

import os
import shutil
import subprocess
import sys
from itertools import islice
from pathlib import Path

from benchmarks import bc5cdr, harness
from benchmarks.tagging import as_bc5cdr
from tests.installation import Installation

ARMS = {"from_the_queues": "the boundary and term queues", "at_random": "random mentions"}
# The graph is needed for its queues. Its synonyms play no part here.
NO_SYNONYMS = "--set=encoder.steps=0", "--set=encoder.layers=1"


def decide(arm, decisions, options):
    """In a process of its own, since Django serves one installation."""
    harness.use_in_this_process(Installation(Path(os.environ["TERMLOOM_HOME"])))
    from benchmarks.simulated_curator import Curator

    curator = Curator(bc5cdr.annotated(*bc5cdr.split(options.development).text))
    list(islice(getattr(curator, arm)(), decisions))


def score(installation, folder, options):
    file = bc5cdr.split(options.development).scored
    predicted = as_bc5cdr(bc5cdr.tag(installation, file, folder))
    return bc5cdr.scores(predicted, bc5cdr.annotated(file))["f1"]


def after(arm, decisions, start, folder, options):
    shutil.rmtree(folder / "copy", ignore_errors=True)
    with Installation(shutil.copytree(start, folder / "copy")) as installation:
        own = ["--decide", arm, f"--at={decisions}", *["--development"] * options.development]
        subprocess.run(
            [sys.executable, "-m", __spec__.name, *own], env=installation.environment, check=True
        )
        installation.run("run", "--retrain", "--until=tagger", *bc5cdr.settings(options))
        return score(installation, folder, options)


def main():
    parser = bc5cdr.parser(__doc__)
    parser.add_argument("--at", nargs="+", type=int, default=[100, 200, 300], metavar="DECISIONS")
    parser.add_argument("--arms", nargs="+", choices=ARMS, default=list(ARMS))
    parser.add_argument("--plot", type=Path, help="write the curves to this image file")
    parser.add_argument("--decide", choices=ARMS, help="only decide, in TERMLOOM_HOME")
    options = parser.parse_args()
    if options.decide:
        return decide(options.decide, options.at[0], options)
    os.environ.pop("DATABASE_URL", None)  # An installation is copied as a folder.
    with harness.workplace(options.keep) as folder, Installation(folder / "home") as installation:
        bc5cdr.prepare(installation, bc5cdr.split(options.development).text)
        installation.run("run", *NO_SYNONYMS, *bc5cdr.settings(options))
        before = score(installation, folder, options)
        curves = {
            ARMS[arm]: {0: before}
            | {n: after(arm, n, folder / "home", folder, options) for n in options.at}
            for arm in options.arms
        }
    harness.report(f1_by_decisions=curves)
    if options.plot:
        harness.plot(options.plot, curves, xlabel="Decisions", ylabel="F1", title="BC5CDR")


if __name__ == "__main__":
    main()
