"""Training the tagger on a frozen version of a gold set."""

from collections import Counter
from collections.abc import Container
from typing import Any

from django.utils.translation import gettext

from curation.gold import labels, marked, versions
from curation.models import GoldSet, GoldVersion
from kg import jobs
from kg.annotated.records import without_overlaps
from kg.errors import UserError
from kg.models import Document, Job
from kg.types.scheme import BUILT_IN
from mlpipeline import config
from mlpipeline.artifacts import Artifact
from mlpipeline.choices import ids_named
from mlpipeline.predictions import predict
from mlpipeline.recipes import Overrides
from mlpipeline.runner import Runner
from mlpipeline.silver_labels import entries
from mlpipeline.sources import Selection, gold_origin
from mlpipeline.stages import GOLD_TAGGER, VECTORS, Stage, tables
from termloom.accounts.models import User


def frozen_to_learn(gold_set: GoldSet, overrides: Overrides, author: User | None) -> GoldVersion:
    """Freezes the set if it has changed, since only frozen gold may train a model."""
    # Whatever its language, a misspelt setting is refused before anything is frozen.
    if not config.for_gold("en", overrides).tagger.steps:
        raise UserError(gettext("Setting 'tagger.steps' must be above 0."))
    version = versions.freeze(author, gold_set)
    if not version.statistics["spans"]:
        raise UserError(gettext("{version} has no spans to learn from.").format(version=version))
    return version


def create_training(
    gold_set: GoldSet,
    overrides: Overrides,
    *,
    on_all: bool = False,
    author: User | None = None,
) -> Job:
    version = frozen_to_learn(gold_set, overrides, author)
    arguments = {"gold_set_id": gold_set.pk, "number": version.number, "on_all": on_all}
    return jobs.create(
        "train", f"Train on {version}", train, author, overrides=overrides, **arguments
    )


class Lessons:
    """A frozen version's documents, for a stage to learn from some and be scored on others."""

    def __init__(self, reporter: jobs.Reporter, version: GoldVersion, overrides: Overrides) -> None:
        self.version, self.marks = version, marked.frozen(version)
        self.documents, self.losses = marked.documents_of(version.gold_set), Counter[str]()
        records = {pk: marked.record_of(self.documents[pk], []) for pk in self.marks}
        languages = Counter[str]()
        for pk, record in records.items():
            languages[self.documents[pk].document.language] += len(record.text)
        [(language, _)] = languages.most_common(1)
        settings = config.for_gold(language, overrides)
        own = settings.tagger
        self.runner = runner = Runner(reporter, settings)
        uses_names = own.head or own.silver_documents
        runner.read_sources(
            "vocabulary", "types", selection=Selection(vocabularies=None if uses_names else [])
        )
        listed = runner.run("seeds").table("seeds")["types"].explode().drop_nulls()
        types = {*listed, *BUILT_IN, *version.gold_set.label_names}
        meant = ((t, labels.label_for_type(version.gold_set.labels, t)) for t in sorted(types))
        runner.add_table("labels", tables.table(tables.LABELS, (row for row in meant if row[1])))
        rows = (
            (pk, r.text, language, [list(s[:2]) for s in r.sentences()])
            for pk, r in records.items()
        )
        runner.add_table("texts", tables.table(tables.TEXTS, rows))
        others = (
            Document.objects.listed(corpus__withdrawn=False)
            .filter(language=language)
            .order_by("pk")
        )
        most = config.MOST_UNLABELLED if own.lm_epochs or own.silver_documents else 0
        self.unlabelled = list(others.values_list("identifier", "text_hash", "text")[:most])
        lenders = ids_named("gold_sets", [own.entities_of] if own.entities_of != "-" else [])
        texts = {self.documents[pk].document.text for pk in self.marks}
        lent = entries(Selection(None, [], lenders), texts)
        runner.add_table("entities", tables.table(tables.ENTITIES, lent))
        runner.run(VECTORS)

    def run(self, stage: Stage, unseen: Container[int], unused: Container[int] = ()) -> Artifact:
        rows = []
        for pk, own in self.marks.items():
            # The tagger cannot mark overlaps. It is still scored against them.
            kept = own if pk in unseen else without_overlaps(own, self.losses)
            if pk not in unused:
                rows.append(
                    (pk, pk in unseen, [list(m[:2]) for m in kept], [m.label for m in kept])
                )
        hidden = [self.documents[pk].document for pk in self.marks if pk in unseen or pk in unused]
        barred = {name for each in hidden for name in (each.identifier, each.text_hash)}
        texts = ([text] for *names, text in self.unlabelled if barred.isdisjoint(names))
        self.runner.add_table("unlabelled", tables.table(tables.UNLABELLED, texts))
        gold = tables.table(tables.GOLD, rows)
        self.runner.add_table("gold", gold, versions=[gold_origin(self.version)])
        return self.runner.run(stage)


def train(
    reporter: jobs.Reporter,
    gold_set_id: int,
    number: int,
    overrides: Overrides,
    on_all: bool,
) -> dict[str, Any]:
    version = GoldVersion.objects.get(gold_set=gold_set_id, number=number)
    lessons, notes = Lessons(reporter, version, overrides), []
    marks, documents = lessons.marks, lessons.documents
    unseen = {pk for pk in marks if documents[pk].document.side != Document.Side.TRAIN}
    if on_all or 2 * sum(len(marks[pk]) for pk in unseen) > version.statistics["spans"]:
        unseen = set()
    if not unseen and not on_all:
        notes.append("The set is too small to hold documents out, so there are no scores.")
    artifact = lessons.run(GOLD_TAGGER, unseen)
    report = artifact.report
    overall, *by_label = report.get("scores") or [{}]
    return {
        "version": number,
        "training_documents": report["training documents"],
        "held_out_documents": report["held-out documents"],
        **{name: overall[name] for name in ("precision", "recall", "f1") if overall},
        "labels": by_label,
        "left_out": dict(lessons.losses),
        "documents_with_suggestions": predict(reporter, gold_set_id, "tagger")["documents"],
        "model": str(artifact.folder / tables.MODEL_FOLDER),
        "notes": notes,
        "gold_set": gold_set_id,
    }
