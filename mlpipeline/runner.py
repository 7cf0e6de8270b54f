"""Carries a job through the stages, reusing every artifact that is already there."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings as django_settings

from kg import database, jobs
from mlpipeline.artifacts import Artifact, Store
from mlpipeline.config import Settings
from mlpipeline.models import StageRun
from mlpipeline.sources import SOURCES
from mlpipeline.stages import STAGES, Stage


def artifact_store() -> Store:
    return Store(django_settings.TERMLOOM_HOME / "artifacts")


class Runner:
    def __init__(self, reporter: jobs.Reporter, settings: Settings) -> None:
        self.reporter, self.settings, self.store = reporter, settings, artifact_store()
        self.made: dict[str, Artifact] = {}

    def read_sources(self, *names: str) -> None:
        self.reporter.step("Read the sources")
        with database.snapshot():
            tables = {name: SOURCES[name]() for name in names}
        self.made |= {name: self.store.add_table(name, table) for name, table in tables.items()}

    def run(self, stage: str | Stage) -> Artifact:
        stage = STAGES[stage] if isinstance(stage, str) else stage
        with self.recording(stage.name, stage.title) as record:
            artifact, record.reused = stage.obtain(
                self.store, self.made, self.settings, self.reporter.progress
            )
            record.artifact, record.report = artifact.key, artifact.report
        self.made[stage.name] = artifact
        return artifact

    @contextmanager
    def recording(self, name: str, title: str) -> Iterator[StageRun]:
        record = StageRun.objects.create(job=self.reporter.job, name=name)
        self.reporter.step(title)
        started = time.monotonic()
        yield record
        record.seconds = time.monotonic() - started
        record.save()
