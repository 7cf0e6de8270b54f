"""What a run would do and how long it would take, worked out without reading its sources."""

from typing import NamedTuple

from django.db.models import Sum
from django.db.models.functions import Length
from django.utils import timezone
from django.utils.translation import gettext_noop

from curation import log
from kg.models import Document, Graph, Job, Source
from mlpipeline import lineage
from mlpipeline.choices import Choices
from mlpipeline.config import Settings, TrainingSettings, TranslationSettings
from mlpipeline.making import Maker
from mlpipeline.models import Run, SourceRead, StageRun
from mlpipeline.publishing import PUBLISHED
from mlpipeline.sources import SOURCES, Selection
from mlpipeline.stages import PUBLISH, STAGES, TITLES

RUN, EXTEND, REUSE, KEEP = (
    "run",
    gettext_noop("only what is new"),
    gettext_noop("reused"),
    gettext_noop("kept"),
)
SENTENCES_PER_DOCUMENT = 6
# A stage whose every output is a few rows still takes this long.
LEAST_SECONDS = 0.3
TIMINGS_READ, SAMPLED = 300, 100


class Step(NamedTuple):
    name: str
    title: str
    action: str
    seconds: float
    nominal: float = 0  # the seconds on the reference machine
    is_measured: bool = True  # the estimate rests on a timing from this installation


class Plan(NamedTuple):
    steps: list[Step]

    @property
    def seconds(self) -> float:
        return sum(step.seconds for step in self.steps)

    @property
    def is_measured(self) -> bool:
        return all(step.is_measured for step in self.steps)


def details_for(choices: Choices, job: int = 0) -> Run:
    """What a run with these choices would settle if it started now. It is not saved."""
    base = choices.run_to_keep() if choices.keep_models else None
    position = lineage.live_training_position() if base else Graph.objects.get().training_position
    editions = lineage.live_editions() | dict.fromkeys(choices.redone, job)
    return Run(job_id=job, base=base, editions=editions, training_position=position)


def plan(choices: Choices, details: Run | None = None) -> Plan:
    """A stage that is planned to run is still reused if its inputs turn out the same."""
    if details is None:
        choices.check()
        details = details_for(choices)
        if choices.retrain:
            details.training_position = log.position()
    selection, settings = choices.selection(details.training_position), choices.settings
    earlier = lineage.artifacts_of(details.base_id) if details.base_id else {}
    maker = Maker(lineage.artifact_store(), settings, details.editions, earlier)
    keys, actions = _source_keys(selection), {}
    for name in choices.stages:
        if name == PUBLISH:
            actions[name] = REUSE if is_live_already(keys, choices) else RUN
        elif found := maker.find(STAGES[name], keys):
            keys[name], actions[name] = found.key, KEEP if maker.keeps(STAGES[name]) else REUSE
        else:
            actions[name] = EXTEND if maker.extends(STAGES[name], keys) else RUN
    documents, entries = (
        selection.imports(kind).aggregate(n=Sum("added", default=0))["n"]
        for kind in (Source.Kind.CORPUS, Source.Kind.VOCABULARY)
    )
    read = earlier["documents"].report["rows"] if "documents" in earlier else 0
    chinese, added = _chinese_characters(documents), max(documents - read, 0)
    nominal = {
        RUN: _nominal(settings, documents, entries, chinese, is_extending=False),
        EXTEND: _nominal(
            settings, added, entries, chinese * added // max(documents, 1), is_extending=True
        ),
    }
    paces, steps = _paces(), []
    for name, action in actions.items():
        if action in nominal:
            own = LEAST_SECONDS + nominal[action][name]
            seconds = own * paces.get(name, 1)
            steps.append(Step(name, TITLES[name], action, seconds, own, name in paces))
        else:
            steps.append(Step(name, TITLES[name], action, 0))
    return Plan(steps)


def is_live_already(keys: dict[str, str], choices: Choices) -> bool:
    """Whether the live graph was written from these artifacts. It obeys every decision already."""
    live = lineage.live_run()
    if live is None or PUBLISH in choices.redone:
        return False
    own = lineage.keys_of(live.pk)
    written = [name for name in PUBLISHED if name in own or name in choices.stages]
    return all(name in keys and own.get(name) == keys[name] for name in written)


def _source_keys(selection: Selection) -> dict[str, str]:
    stamps = {name: reader.state(selection).stamp for name, reader in SOURCES.items()}
    newest = SourceRead.objects.order_by("-pk").values_list("artifact", flat=True)
    return {
        name: key
        for name, stamp in stamps.items()
        if (key := newest.filter(name=name, stamp=stamp).first())
    }


def _chinese_characters(documents: int) -> int:
    """In so many documents, to judge by the newest."""
    newest = Document.objects.order_by("-pk").values_list("language", Length("text"))[:SAMPLED]
    own = [length * (language == "zh") for language, length in newest]
    return documents * sum(own) // max(len(own), 1)


def _steps(own: TrainingSettings | TranslationSettings, examples: int) -> float:
    return min(own.steps, own.max_epochs * examples / own.batch_size)


def _nominal(
    settings: Settings, documents: int, entries: int, chinese: int, *, is_extending: bool
) -> dict[str, float]:
    """Seconds on two CPU cores with the compact models, for documents of an abstract's length.

    `chinese` is the number of characters in the Chinese ones, which may be whole patents.
    """
    tagger, encoder, terms = settings.tagger, settings.encoder, entries + 3 * documents
    tagger_step = 0.007 * tagger.batch_size
    tagger_steps = _steps(tagger, SENTENCES_PER_DOCUMENT * documents) * (1 + tagger.self_training)
    annotating = tagger_step * settings.annotator.steps + 0.01 * documents
    return {
        "sentences": 0.0002 * documents,
        "seeds": 0.00005 * entries,
        "matching": 0.00002 * entries + 0.0003 * documents,
        "annotator": 3 + (annotating if settings.annotator.steps else 0),
        "tagger": 12 + tagger_step * tagger_steps,
        "chinese_tagger": 0.1 * settings.chinese_tagger.steps + 0.0004 * chinese if chinese else 0,
        "chinese_encoder": 10 + 0.5 * _steps(settings.chinese_encoder, entries) if chinese else 0,
        "chinese_pairs": 5 + 0.00002 * chinese if chinese else 0,
        "tagging": 1 + 0.005 * documents + 0.0004 * chinese,
        "discovery": 0.00002 * entries + 0.002 * documents,
        "questions": 0.002 * documents,
        "encoder": 2 + 0.0001 * entries + 0.001 * encoder.batch_size * _steps(encoder, entries * 4),
        "scorer": 2 + 0.0007 * entries,
        "neighbours": 2 + (0.00015 if is_extending else 0.0003) * terms,
        "pairs": 2 + 0.0002 * terms,
        "grouping": 0.00005 * terms,
        "relations": 5 + 0.005 * documents + 0.3 * _steps(settings.relations, 3 * documents),
        "extraction": 3 + 0.04 * documents,
        "translator": 2.5 * _steps(settings.translation, entries),
        "translation": 10 + 0.05 * min(terms, settings.translation.most),
        PUBLISH: 0.0001 * terms + 0.001 * documents,
    }


def _paces() -> dict[str, float]:
    """By stage, its time here against its nominal time, when it last ran."""
    timed = StageRun.objects.filter(reused=False, seconds__isnull=False, job__run__isnull=False)
    rows = timed.order_by("-pk").values_list("name", "seconds", "job__run__nominal")
    return {
        name: (seconds or 0) / nominal[name]
        for name, seconds, nominal in reversed(list(rows[:TIMINGS_READ]))
        if nominal.get(name)
    }


def seconds_left(job: Job) -> float | None:
    """For a run in progress: its stage at the pace it shows, and the later ones as planned."""
    details = Run.objects.filter(job=job).first()
    if details is None or job.status != Job.Status.RUNNING:
        return None
    left = dict(details.estimates)
    for name, started, seconds in job.stages.values_list("name", "started_at", "seconds"):
        planned = left.pop(name, 0)
        if seconds is None and started:
            # The count on show may be the first of several in its stage.
            spent = (timezone.now() - started).total_seconds()
            left[name] = max(planned - spent, job.seconds_left or 0)
    return sum(left.values())
