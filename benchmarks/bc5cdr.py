"""BC5CDR as the tagging benchmarks use it: text to learn from, and gold to score against."""

import json
from collections import Counter
from typing import NamedTuple

from benchmarks import harness
from kg.annotated.reading import read_annotated
from kg.text.spans import Span, count_spans


class Split(NamedTuple):
    text: list  # files whose text is trained on
    scored: object  # the file that is tagged and scored


def split(development):
    train, dev, test = (
        harness.public_data() / f"bc5cdr/CDR_{name}Set.PubTator.txt"
        for name in ("Training", "Development", "Test")
    )
    return Split([train], dev) if development else Split([train, dev], test)


def parser(description):
    made = harness.parser(description)
    made.add_argument(
        "--development", action="store_true", help="learn from the training set, score on dev"
    )
    made.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    return made


def settings(options):
    return [f"--set={each}" for each in options.set]


def annotated(*files):
    """Each document's text and gold spans, by id."""
    return {
        record.document.identifier: (record.text, [mark.span for mark in record.marks])
        for record in read_annotated(files, Counter())
    }


def prepare(installation, texts, vocabulary="dict_core.txt"):
    installation.run("import_corpus", *texts, "--name=text")
    installation.run(
        "import_vocabulary", harness.public_data() / "vocabularies" / vocabulary, "--name=seeds"
    )


def read_tagged(path):
    rows = map(json.loads, path.read_text("utf-8").splitlines())
    return {
        row["id"]: [Span(s["start"], s["end"], s["label"]) for s in row["spans"]] for row in rows
    }


def tag(installation, file, folder, *options):
    installation.run("tag", file, "-o", folder / "tagged.jsonl", *options)
    return read_tagged(folder / "tagged.jsonl")


def scores(predicted, documents):
    counts = count_spans(predicted, {name: spans for name, (_, spans) in documents.items()})
    return {name: round(value, 4) for name, value in counts.scores.items()}
