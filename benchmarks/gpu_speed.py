"""For `benchmarks.gpu --speed`: a tagger learns BC5CDR's training set and tags its development set.

Times leave out loading the model. The pipeline gets its quickest way of batching.
"""

from collections import Counter
from functools import partial
from itertools import product

from benchmarks import bc5cdr, harness
from benchmarks.tagging_speed import with_the_pipeline
from kg.annotated.reading import read_annotated
from mlpipeline.config import for_gold
from mlpipeline.ner.lexicon import Lexicon, Marker
from mlpipeline.ner.networks import open_tagger
from mlpipeline.ner.supervised import Document, Learner
from mlpipeline.progress import silent

BATCH_SIZES = (16, 64, 256)


def _train(base, files, folder):
    documents = [
        Document(record.text, record.sentences(), [mark.span for mark in record.marks])
        for record in read_annotated(files, Counter())
    ]
    settings = for_gold("en", {"tagger.model": base} if base else {}).tagger
    learner = Learner(settings, "en", 0, silent)
    learner.open(sorted({span.label for each in documents for span in each.spans}))
    seconds, losses = harness.timed(learner.train, documents, {}, {})
    learner.save(folder)
    return {"steps": len(losses), "seconds": round(seconds, 1)}


def _tag(tagger, marker, records):
    texts = {record.document.identifier: record.text for record in records}
    sentences = {record.document.identifier: record.sentences() for record in records}
    return {
        name: marker.mentions(texts[name], sentences[name], words, tagger.types)
        for name, words in tagger.read_each(texts, sentences, silent)
    }


def tagging_speed(base, folder):
    files, file = bc5cdr.split(development=True)
    model, output = folder / "model", folder / "theirs.jsonl"
    training, records = _train(base, files, model), list(read_annotated([file], Counter()))
    pipeline = partial(with_the_pipeline, str(model), file, output)
    best = min(product(BATCH_SIZES, (False, True)), key=lambda trial: pipeline(*trial))
    theirs, documents = pipeline(*best), bc5cdr.annotated(file)
    runs = {"pipeline": (theirs, bc5cdr.read_tagged(output))}
    for arithmetic in ("auto", "float32", "int8"):
        tagger, marker = open_tagger(model, arithmetic), Marker(Lexicon.of(model))
        runs[arithmetic] = harness.timed(_tag, tagger, marker, records)
    return {
        "training": training,
        "documents": len(records),
        "best_for_the_pipeline": {"batch_size": best[0], "by_sentence": best[1]},
    } | {
        name: {
            "seconds": round(seconds, 2),
            "times_as_fast": round(theirs / seconds, 1),
            "f1": bc5cdr.scores(predicted, documents)["f1"],
        }
        for name, (seconds, predicted) in runs.items()
    }
