"""Training the tagger on a frozen version of a gold set."""

from collections import Counter
from typing import Any

from curation.gold import marked, versions
from curation.models import GoldSet, GoldVersion
from kg import jobs
from kg.annotated.records import Losses, without_overlaps
from kg.errors import UserError
from kg.models import Document, Job
from mlpipeline import config
from mlpipeline.predictions import predict
from mlpipeline.runner import Runner
from mlpipeline.sources import gold_origin
from mlpipeline.stages import GOLD_TAGGER, tables
from termloom.accounts.models import User


def create_training(
    gold_set: GoldSet,
    overrides: config.Overrides,
    *,
    on_all: bool = False,
    author: User | None = None,
) -> Job:
    """Freezes the set first if it has changed, since only frozen gold may train a model."""
    if not config.resolve(overrides=overrides).tagger.steps:
        raise UserError("Setting 'tagger.steps' must be above 0.")
    version = versions.freeze(author, gold_set)
    if not version.statistics["spans"]:
        raise UserError(f"{version} has no spans to learn from.")
    arguments = {"gold_set_id": gold_set.pk, "number": version.number, "on_all": on_all}
    return jobs.create(
        "train", f"Train on {version}", train, author, overrides=overrides, **arguments
    )


def train(
    reporter: jobs.Reporter,
    gold_set_id: int,
    number: int,
    overrides: config.Overrides,
    on_all: bool,
) -> dict[str, Any]:
    version = GoldVersion.objects.get(gold_set=gold_set_id, number=number)
    marks, documents, notes = marked.frozen(version), marked.documents_of(version.gold_set), []
    unseen = {pk for pk in marks if documents[pk].document.side != Document.Side.TRAIN}
    if on_all or 2 * sum(len(marks[pk]) for pk in unseen) > version.statistics["spans"]:
        unseen = set()
    if not unseen and not on_all:
        notes.append("The set is too small to hold documents out, so there are no scores.")
    languages, rows = Counter[str](), []
    losses: Losses = Counter()
    for pk, own in marks.items():
        record = marked.record_of(documents[pk], own)
        languages[documents[pk].document.language] += len(record.text)
        # The tagger cannot mark overlaps. It is still scored against them.
        kept = own if pk in unseen else without_overlaps(own, losses)
        sentences, ends = ([list(s[:2]) for s in each] for each in (record.sentences(), kept))
        rows.append((record.text, pk in unseen, sentences, ends, [mark.label for mark in kept]))
    [(language, _)] = languages.most_common(1)
    runner = Runner(reporter, config.resolve(overrides=config.GOLD_DEFAULTS[language] | overrides))
    runner.add_table("gold", tables.table(tables.GOLD, rows), versions=[gold_origin(version)])
    artifact = runner.run(GOLD_TAGGER)
    report = artifact.report
    overall, *by_label = report.get("scores") or [{}]
    return {
        "version": number,
        "training_documents": report["training documents"],
        "held_out_documents": report["held-out documents"],
        **{name: overall[name] for name in ("precision", "recall", "f1") if overall},
        "labels": by_label,
        "left_out": dict(losses),
        "documents_with_suggestions": predict(reporter, gold_set_id, "tagger")["documents"],
        "model": str(artifact.folder / tables.MODEL_FOLDER),
        "notes": notes,
        "gold_set": gold_set_id,
    }
