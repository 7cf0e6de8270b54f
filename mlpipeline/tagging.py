"""Tags files with a trained tagger, leaving the graph alone."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from django.utils.translation import gettext, gettext_noop

from kg import database, jobs
from kg.annotated.records import Annotated, Losses
from kg.annotated.writing import write_annotated
from kg.errors import UserError
from kg.exporting import replacing_file
from kg.models import Job
from kg.readers.corpora import read_corpus
from kg.readers.texts import Text
from kg.text.keys import language_of
from kg.text.spans import Mark
from mlpipeline.artifacts import Artifact
from mlpipeline.models import StageRun
from mlpipeline.ner.lexicon import Lexicon, Marker
from mlpipeline.ner.networks import open_tagger
from mlpipeline.ner.tagger import TEXTS_AT_ONCE, Tagger
from mlpipeline.runner import artifact_store
from mlpipeline.stages import TAGGERS
from mlpipeline.stages.tables import MODEL_FOLDER
from termloom.accounts.access import require_unless_command
from termloom.accounts.models import Role, User

FORMATS = ("pubtator", "conll", "jsonl")


def latest_tagger(language: str = "", **conditions: Any) -> Artifact | None:
    """From a run or from a gold set. One of another language serves if there is none."""
    trained = StageRun.objects.filter(name__in=TAGGERS, report__has_key="steps", **conditions)
    rows = list(trained.order_by("-pk").values_list("artifact", "report__language"))
    suited = [key for key, own in rows if (own or "en") == language]
    key = next(iter(suited or [key for key, _ in rows]), None)
    return Artifact(artifact_store().root / key) if key else None


def create_tagging(file_format: str, author: User | None = None, **arguments: Any) -> Job:
    """`arguments` are the others of `tag`. An upload adds its files later."""
    require_unless_command(author, Role.CURATOR)
    if file_format not in FORMATS:
        raise UserError(
            gettext("Choose one of the formats: {choices}.").format(choices=", ".join(FORMATS))
        )
    arguments = {"files": [], "file_format": file_format} | arguments
    return jobs.create("tag", "Tag documents", tag, author, **arguments)


def tag(
    reporter: jobs.Reporter,
    files: list[str],
    output: str,
    file_format: str,
    model: str = "",
    arithmetic: str = "auto",
) -> dict[str, Any]:
    if not model and latest_tagger() is None:
        raise UserError("No tagger has been trained yet. Start a run first, or name a model.")
    counts = Counter(documents=0, spans=0)
    reporter.step(gettext_noop("Tag"))

    @cache
    def opened(folder: str | Path) -> tuple[Tagger, Marker]:
        return open_tagger(folder, arithmetic), Marker(Lexicon.of(folder))

    def read(chunk: list[Text]) -> list[Annotated]:
        records, languages = [Annotated(each, None) for each in chunk], defaultdict(list)
        for number, each in enumerate(chunk):
            languages[language_of(each.text)].append(number)
        for language, numbers in languages.items():
            latest = None if model else latest_tagger(language)
            tagger, marker = opened(latest.folder / MODEL_FOLDER if latest else model)
            texts = [records[n].text for n in numbers]
            sentences = [records[n].sentences() for n in numbers]
            words = tagger.read(texts, sentences)
            for n, own, found in zip(numbers, sentences, words, strict=True):
                spans = marker.mentions(records[n].text, own, found, tagger.types)
                records[n] = records[n]._replace(marks=[Mark(*span) for span in spans])
        return records

    def tagged() -> Iterator[Annotated]:
        for chunk in map(read, database.chunks(read_corpus(files), TEXTS_AT_ONCE)):
            counts.update(documents=len(chunk), spans=sum(len(each.marks or ()) for each in chunk))
            yield from chunk
            reporter.progress(counts["documents"], 0)
        if not counts["documents"]:
            raise UserError(f"{Path(files[0]).name}: no documents found")

    losses: Losses = Counter()
    with replacing_file(Path(output)) as target:
        write_annotated(target, tagged(), file_format, losses)
    return {**counts, "left_out": dict(+losses)}
