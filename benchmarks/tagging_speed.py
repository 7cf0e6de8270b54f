"""`termloom tag` beside the transformers pipeline with the same model, each as a whole command."""

import json
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from benchmarks import bc5cdr, harness
from benchmarks.tagging import as_bc5cdr
from kg.annotated.reading import read_annotated
from kg.text.spans import Span
from tests.installation import Installation

BATCH_SIZES = (1, 4, 16, 64)
TRIAL_DOCUMENTS = 40


def with_the_pipeline(model, file, output, batch_size, by_sentence, most=None):
    """What a user of transformers would write. Returns the seconds of its tagging alone."""
    from transformers import pipeline

    records = list(read_annotated([file], Counter()))[:most]
    tagger = pipeline("token-classification", model=model, aggregation_strategy="average")
    started = time.perf_counter()
    parts = [
        (record, span)
        for record in records
        for span in (record.sentences() if by_sentence else [Span(0, len(record.text))])
    ]
    texts = [record.text[span.start : span.end] for record, span in parts]
    found = {record.document.identifier: [] for record in records}
    for (record, span), own in zip(parts, tagger(texts, batch_size=batch_size), strict=True):
        found[record.document.identifier] += [
            {
                "start": span.start + e["start"],
                "end": span.start + e["end"],
                "label": e["entity_group"],
            }
            for e in own
        ]
    lines = (json.dumps({"id": name, "spans": spans}) + "\n" for name, spans in found.items())
    Path(output).write_text("".join(lines), "utf-8")
    return time.perf_counter() - started


def time_the_pipeline(model, file, output, trials, documents):
    """As a whole command, in the quickest of `trials`. Returns the seconds, and that trial."""
    paths = str(model), str(file), str(output)
    best = min(trials, key=lambda trial: with_the_pipeline(*paths, *trial, documents))
    program = f"from {__spec__.name} import with_the_pipeline as tag; tag(*{paths + best!r})"
    return harness.timed(subprocess.check_call, [sys.executable, "-c", program])[0], best


def main():
    options = bc5cdr.parser(__doc__).parse_args()
    texts, file = bc5cdr.split(options.development)
    documents = bc5cdr.annotated(file)
    with harness.workplace(options.keep) as folder, Installation(folder / "home") as installation:
        bc5cdr.prepare(installation, texts)
        installation.run("run", "--until=tagger", *bc5cdr.settings(options))
        harness.use_in_this_process(installation)
        from mlpipeline.tagging import latest_tagger

        model, output = latest_tagger().folder / "model", folder / "theirs.jsonl"
        trials = [(size, by_sentence) for size in BATCH_SIZES for by_sentence in (False, True)]
        theirs, best = time_the_pipeline(model, file, output, trials, TRIAL_DOCUMENTS)
        runs = {"pipeline": (theirs, bc5cdr.read_tagged(output))}
        for arithmetic in ("auto", "float32"):
            chosen = f"--arithmetic={arithmetic}"
            runs[arithmetic] = harness.timed(bc5cdr.tag, installation, file, folder, chosen)
    harness.report(
        documents=len(documents),
        best_for_the_pipeline={"batch_size": best[0], "by_sentence": best[1]},
        **{
            name: {
                "seconds": round(seconds, 1),
                "times_as_fast": round(theirs / seconds, 1),
                "f1": bc5cdr.scores(as_bc5cdr(predicted), documents)["f1"],
            }
            for name, (seconds, predicted) in runs.items()
        },
    )


if __name__ == "__main__":
    main()
