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
from kg.readers.corpora import read_corpus
from kg.text.spans import Mark
from mlpipeline.artifacts import Artifact
from mlpipeline.models import StageRun
from mlpipeline.runner import artifact_store
from mlpipeline.stages.tables import MODEL_FOLDER

FORMATS = ("pubtator", "conll", "jsonl")
DOCUMENTS_AT_ONCE = 200


def latest_tagger(**conditions: Any) -> Artifact | None:
    """From a run or from a gold set."""
    trained = StageRun.objects.filter(name__in=["tagger", "gold_tagger"], report__has_key="steps")
    found = trained.filter(**conditions).order_by("pk").last()
    return Artifact(artifact_store().root / found.artifact) if found else None


def tag(
    reporter: jobs.Reporter, files: list[str], output: str, file_format: str, model: str = ""
) -> dict[str, Any]:
    if not model:
        if (latest := latest_tagger()) is None:
            raise UserError("No tagger has been trained yet. Start a run first, or name a model.")
        model = str(latest.folder / MODEL_FOLDER)
    reporter.step("Load the tagger")
    from mlpipeline.ner.tagger import Tagger

    tagger, counts = Tagger(model), Counter(documents=0, spans=0)
    reporter.step("Tag")

    def tagged() -> Iterator[Annotated]:
        for chunk in database.chunks(read_corpus(files), DOCUMENTS_AT_ONCE):
            records = [Annotated(document, None) for document in chunk]
            readings = tagger.read([r.text for r in records], [r.sentences() for r in records])
            for record, reading in zip(records, readings, strict=True):
                counts.update(documents=1, spans=len(reading.spans))
                yield record._replace(marks=[Mark(*span) for span in reading.spans])
            reporter.progress(counts["documents"], 0)
        if not counts["documents"]:
            raise UserError(f"{Path(files[0]).name}: no documents found")

    losses: Losses = Counter()
    with replacing_file(Path(output)) as target:
        write_annotated(target, tagged(), file_format, losses)
    return {**counts, "left_out": dict(+losses)}
