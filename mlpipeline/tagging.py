"""Tags files with a trained tagger, leaving the graph alone."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kg import database, jobs
from kg.annotated.records import Annotated, Losses
from kg.annotated.writing import write_annotated
from kg.errors import UserError
from kg.exporting import replacing_file
from kg.models import Job
from kg.readers.corpora import read_corpus
from kg.readers.texts import Text
from kg.text.spans import Mark, Span
from mlpipeline.artifacts import Artifact
from mlpipeline.models import StageRun
from mlpipeline.ner.lexicon import Lexicon, Marker
from mlpipeline.ner.networks import open_tagger
from mlpipeline.ner.tagger import TEXTS_AT_ONCE, Words
from mlpipeline.runner import artifact_store
from mlpipeline.stages.tables import MODEL_FOLDER
from termloom.accounts.access import require
from termloom.accounts.models import Role, User

FORMATS = ("pubtator", "conll", "jsonl")


def latest_tagger(**conditions: Any) -> Artifact | None:
    """From a run or from a gold set."""
    trained = StageRun.objects.filter(name__in=["tagger", "gold_tagger"], report__has_key="steps")
    found = trained.filter(**conditions).order_by("pk").last()
    return Artifact(artifact_store().root / found.artifact) if found else None


def create_tagging(file_format: str, author: User) -> Job:
    """With the latest tagger. The caller adds the files."""
    require(author, Role.CURATOR)
    if file_format not in FORMATS:
        raise UserError(f"Choose one of the formats: {', '.join(FORMATS)}.")
    return jobs.create("tag", "Tag documents", tag, author, files=[], file_format=file_format)


def tag(
    reporter: jobs.Reporter,
    files: list[str],
    output: str,
    file_format: str,
    model: str = "",
    arithmetic: str = "auto",
) -> dict[str, Any]:
    if not model:
        if (latest := latest_tagger()) is None:
            raise UserError("No tagger has been trained yet. Start a run first, or name a model.")
        model = str(latest.folder / MODEL_FOLDER)
    reporter.step("Load the tagger")
    tagger, marker = open_tagger(model, arithmetic), Marker(Lexicon.of(model))
    counts = Counter(documents=0, spans=0)
    reporter.step("Tag")

    def read(chunk: list[Text]) -> list[tuple[Annotated, list[Span], Words]]:
        records = [Annotated(document, None) for document in chunk]
        sentences = [record.sentences() for record in records]
        words = tagger.read([record.text for record in records], sentences)
        return list(zip(records, sentences, words, strict=True))

    def tagged() -> Iterator[Annotated]:
        for chunk in map(read, database.chunks(read_corpus(files), TEXTS_AT_ONCE)):
            for record, sentences, words in chunk:
                spans = marker.mentions(record.text, sentences, words, tagger.types)
                counts.update(documents=1, spans=len(spans))
                yield record._replace(marks=[Mark(*span) for span in spans])
            reporter.progress(counts["documents"], 0)
        if not counts["documents"]:
            raise UserError(f"{Path(files[0]).name}: no documents found")

    losses: Losses = Counter()
    with replacing_file(Path(output)) as target:
        write_annotated(target, tagged(), file_format, losses)
    return {**counts, "left_out": dict(+losses)}
