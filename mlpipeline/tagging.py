"""Tags files with a trained tagger, leaving the graph alone."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kg import database, jobs
from kg.errors import UserError
from kg.exporting import replacing_file
from kg.readers.corpora import read_corpus
from kg.text.keys import language_of
from kg.text.spans import Span
from kg.writers.annotated import WRITERS, Annotated
from mlpipeline.models import StageRun
from mlpipeline.ner.sentences import split_sentences
from mlpipeline.runner import artifact_store

FORMATS = ("pubtator", "conll", "jsonl")
DOCUMENTS_AT_ONCE = 200


def latest_tagger() -> Path | None:
    trained = StageRun.objects.filter(name="tagger", report__has_key="steps").order_by("pk").last()
    return artifact_store().root / trained.artifact / "model" if trained else None


def tag(
    reporter: jobs.Reporter, files: list[str], output: str, file_format: str, model: str = ""
) -> dict[str, Any]:
    if not (name := model or latest_tagger()):
        raise UserError("No tagger has been trained yet. Start a run first, or name a model.")
    reporter.step("Load the tagger")
    from mlpipeline.ner.tagger import Tagger

    tagger, counts = Tagger(name), Counter(documents=0, spans=0)
    reporter.step("Tag")

    def tagged() -> Iterator[Annotated]:
        for chunk in database.chunks(read_corpus(files), DOCUMENTS_AT_ONCE):
            cuts = [
                list(split_sentences(d.text, language_of(d.text), d.title_length)) for d in chunk
            ]
            found = iter(
                tagger.predict(
                    [
                        d.text[s.start : s.end]
                        for d, own in zip(chunk, cuts, strict=True)
                        for s in own
                    ]
                )
            )
            for document, sentences in zip(chunk, cuts, strict=True):
                spans = [
                    Span(s.start + p.start, s.start + p.end, p.label)
                    for s in sentences
                    for p in next(found)
                ]
                counts.update(documents=1, spans=len(spans))
                yield Annotated(
                    document.identifier, document.text, document.title_length, spans, sentences
                )
            reporter.progress(counts["documents"], 0)
        if not counts["documents"]:
            raise UserError(f"{Path(files[0]).name}: no documents found")

    with (
        replacing_file(Path(output)) as target,
        target.open("w", encoding="utf-8", newline="\n") as file,
    ):
        for document in tagged():
            file.write(WRITERS[file_format](document))
    return dict(counts)
