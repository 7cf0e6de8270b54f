"""Carries a job through the stages, reusing every artifact that is already there."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import polars as pl
from django.conf import settings as site
from django.utils import timezone
from django.utils.translation import gettext_noop

from kg import database, jobs
from mlpipeline import lineage, model_records, progress, pruning
from mlpipeline.artifacts import Artifact
from mlpipeline.config import Settings
from mlpipeline.executor import Executor
from mlpipeline.lineage import artifact_store
from mlpipeline.making import Maker
from mlpipeline.models import Run, SourceRead, StageRun
from mlpipeline.sources import EVERYTHING, SOURCES, Selection
from mlpipeline.stages import STAGES, Stage, upstream

LOSS_REPORT_SECONDS = 2


class Runner:
    def __init__(self, reporter: jobs.Reporter, settings: Settings, run: Run | None = None) -> None:
        """A job that is no run uses the models as the live run had them."""
        pruning.wait_until_done()
        self.reporter, self.settings, self.store = reporter, settings, artifact_store()
        editions = run.editions if run else lineage.live_editions()
        earlier = lineage.artifacts_of(run.base_id) if run and run.base_id else {}
        # What a job on a gold set reads is too little to send away.
        executor = Executor(site.TERMLOOM_DASK_SCHEDULER if run else "")
        self.maker = Maker(self.store, settings, editions, earlier, executor)
        self.made: dict[str, Artifact] = {}
        self.origins: dict[str, Any] = {}

    def read_sources(self, *names: str, selection: Selection = EVERYTHING) -> None:
        """A resumed job goes on with the tables that it began with."""
        self.reporter.step(gettext_noop("Read the sources"))
        job = self.reporter.job
        reads = list(SourceRead.objects.filter(job=job, name__in=names))
        if len(reads) < len(names) or not all(self.store.get(r.artifact) for r in reads):
            with database.snapshot():
                reads = [self._read(name, selection) for name in names]
            with database.writing():
                SourceRead.objects.filter(job=job, name__in=names).delete()
                SourceRead.objects.bulk_create(reads)
            counts = ", ".join(f"{read.name} {read.origin['rows']:,}" for read in reads)
            self.reporter.log(f"Rows read: {counts}.")
        self.made |= {read.name: Artifact(self.store.root / read.artifact) for read in reads}
        self.origins |= {read.name: read.origin for read in reads}

    def _read(self, name: str, selection: Selection) -> SourceRead:
        made = self.store.add_table(name, SOURCES[name].read(selection))
        stamp, origin = SOURCES[name].state(selection)
        fields = {"artifact": made.key, "stamp": stamp, "origin": origin | made.report}
        return SourceRead(job=self.reporter.job, name=name, **fields)

    def add_table(self, name: str, table: pl.DataFrame, stored_as: str = "", **origin: Any) -> None:
        """An input that is not one of the database's own tables."""
        self.made[name] = self.store.add_table(stored_as or name, table)
        self.origins[name] = origin | {"rows": len(table)}
        fields = {"artifact": self.made[name].key, "origin": self.origins[name]}
        SourceRead.objects.update_or_create(fields, job=self.reporter.job, name=name)

    def run(self, stage: str | Stage) -> Artifact:
        stage, job = STAGES[stage] if isinstance(stage, str) else stage, self.reporter.job
        finished = StageRun.objects.filter(job=job, name=stage.name).exclude(seconds=None).first()
        found = self.maker.find(stage, {name: each.key for name, each in self.made.items()})
        if finished and found and found.key == finished.artifact:
            self.made[stage.name] = found
            return found
        data = {name: self.origins[name] for name in upstream(stage) if name in self.origins}
        with self.recording(stage.name, stage.title) as record, self._showing_losses(record):
            artifact, record.reused = self.maker.obtain(
                stage, self.made, self.reporter.progress, {"job": job.pk, "training_data": data}
            )
            record.artifact, record.report = artifact.key, artifact.report
            record.model_record = model_records.read(artifact)
        self.made[stage.name] = artifact
        return artifact

    @contextmanager
    def recording(self, name: str, title: str) -> Iterator[StageRun]:
        afresh = dict[str, Any](started_at=timezone.now(), seconds=None, report={}, reused=False)
        record, _ = StageRun.objects.update_or_create(afresh, job=self.reporter.job, name=name)
        self.reporter.step(title)
        started = time.monotonic()
        yield record
        record.seconds = time.monotonic() - started
        record.save()
        outcome = "reused" if record.reused else f"done in {record.seconds:.1f} s"
        self.reporter.log(f"{title}: {outcome}. {record.report.get('note', '')}".strip())

    @contextmanager
    def _showing_losses(self, record: StageRun) -> Iterator[None]:
        losses: list[float] = []
        shown_at = 0.0

        def note(loss: float) -> None:
            nonlocal shown_at
            losses.append(loss)
            if time.monotonic() - shown_at > LOSS_REPORT_SECONDS:
                shown_at = time.monotonic()
                StageRun.objects.filter(pk=record.pk).update(report={"losses": losses})

        token = progress.loss_listener.set(note)
        try:
            yield
        finally:
            progress.loss_listener.reset(token)
