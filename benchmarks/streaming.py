"""Each stage's time and peak memory on a corpus, and on ten times that corpus. Linux only.

The abstracts are OHSUMED's. Beyond its number, they are generated from its sentences.
"""

import json
import os
import random
import subprocess
import tarfile
from concurrent.futures import ProcessPoolExecutor

from benchmarks import harness, may_treat
from mlpipeline.stages import TITLES, TRANSLATION_STAGES
from tests.installation import Installation

FACTOR, PUBMED = 10, 40_000_000
# These shorten training, and do not change what a document costs.
SHORT_TRAINING = {"encoder.steps": 60, "scorer.crowd": 5000, "relations.steps": 100}
SENTENCES_PER_ABSTRACT = 7


def abstracts(count):
    with tarfile.open(harness.public_data() / may_treat.ABSTRACTS) as archive:
        real = sorted(
            {archive.extractfile(each).read().decode() for each in archive if each.isfile()}
        )
    draw = random.Random(0)
    draw.shuffle(real)
    yield from real[:count]
    sentences = [line.strip() for text in real for line in text.splitlines() if line.strip()]
    for _ in range(count - len(real)):
        yield " ".join(draw.sample(sentences, SENTENCES_PER_ABSTRACT))


def write_corpus(path, first, last):
    with path.open("w") as file:
        for number, text in enumerate(abstracts(last)):
            if number >= first:
                print(json.dumps({"id": number, "text": text}), file=file)


def until(installation, stage, settings):
    """A process of its own, which finds the earlier stages done. Returns its peak in MB."""
    command = installation.command("run", "--force", f"--until={stage}", *settings)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=installation.environment, **quiet) as process:
        said = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(said)
    return usage.ru_maxrss // 1024


def measured(installation, settings):
    from mlpipeline.models import StageRun

    found = {}
    for stage in (name for name in TITLES if name not in TRANSLATION_STAGES):
        peak = until(installation, stage, settings)
        if not (record := StageRun.objects.filter(name=stage).latest("pk")).reused:
            found[stage] = {"seconds": round(record.seconds, 1), "mb": peak}
    return found


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--documents", type=int, default=1000, help="in the smaller corpus")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    given = [*(f"{key}={value}" for key, value in SHORT_TRAINING.items()), *options.set]
    sizes, runs = (options.documents, FACTOR * options.documents), []
    with harness.workplace(options.keep) as folder, Installation(folder / "home") as installation:
        may_treat.import_names_and_triples(installation, folder)
        harness.use_in_this_process(installation)
        for first, last in zip((0, sizes[0]), sizes, strict=True):
            # A command's peak starts from this process's, so the writing happens in another.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(write_corpus, folder / "corpus.jsonl", first, last).result()
            installation.run("import_corpus", folder / "corpus.jsonl", "--name=OHSUMED")
            runs.append(measured(installation, [f"--set={each}" for each in given]))
    small, large = runs
    total = sum(own["seconds"] for own in (small | large).values())
    added = sum(large[name]["seconds"] - small[name]["seconds"] for name in large.keys() & small)
    harness.report(
        documents=sizes,
        stages={
            name: {what: [small[name][what], own[what]] for what in own}
            | {
                "time_grew": round(own["seconds"] / max(small[name]["seconds"], 0.1), 1),
                "memory_grew": round(own["mb"] / small[name]["mb"], 2),
            }
            for name, own in large.items()
            if name in small
        },
        seconds_of_stages_that_read_no_documents=round(
            total - sum(o["seconds"] for o in large.values())
        ),
        abstracts_per_hour=round(3600 * sizes[1] / total),
        further_abstracts_per_hour=round(3600 * (sizes[1] - sizes[0]) / added),
        extrapolated_days_for_pubmed=round(PUBMED * added / (sizes[1] - sizes[0]) / 86400, 1),
    )


if __name__ == "__main__":
    main()
