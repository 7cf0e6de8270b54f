"""The work that both servers get: sentences with suggested spans, and pairs to judge."""

import json
from collections import Counter
from itertools import batched, cycle, islice

from benchmarks import harness
from kg.annotated.reading import read_annotated

LABELS = ("Chemical", "Disease")
VERDICTS = ("same", "different")
TASKS_PER_FILE = 10_000
TERMS_PER_TRUE_CONCEPT = 30


def _sentences():
    files = sorted((harness.public_data() / "bc5cdr").glob("*.PubTator.txt"))
    for record in read_annotated(files, Counter()):
        for start, end, _ in record.sentences():
            inside = (m.span for m in record.marks if start <= m.start and m.end <= end)
            yield record.text[start:end], [span.shifted(-start) for span in inside]


def _task(number, text, spans, kind):
    result = [
        {
            "id": f"s{place}",
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {"start": start, "end": end, "text": text[start:end], "labels": [label]},
        }
        for place, (start, end, label) in enumerate(spans)
    ]
    details = {"model_version": "bc5cdr", "score": 0.9} if kind == "predictions" else {}
    return {"data": {"text": f"{text} [{number}]"}, kind: [details | {"result": result}]}


def task_files(count, kind):
    """Label Studio's JSON, with the spans as "predictions" or as "annotations".

    The sentences are BC5CDR's, repeated and numbered so that no two texts are the same.
    """
    rows = enumerate(islice(cycle(_sentences()), count))
    tasks = (_task(number, text, spans, kind) for number, (text, spans) in rows)
    return [json.dumps(batch).encode() for batch in batched(tasks, TASKS_PER_FILE, strict=False)]


def from_a_truth(subject):
    """Runs of neighbouring terms are the true concepts."""
    a, b = ((int(term) - 1) // TERMS_PER_TRUE_CONCEPT for term in subject.split(":")[1:])
    return VERDICTS[a != b]


def every_other():
    """The worst case: the queue favours large merges, so one concept grows without end."""
    verdicts = cycle(VERDICTS)
    return lambda subject: next(verdicts)
