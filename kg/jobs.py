"""A job's life: start, progress, cancelling, failure, and noticing that its process died.

A running job holds a file lock, which the system drops the moment its process ends.
"""

import logging
import os
import shutil
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.tasks import task
from django.utils import timezone
from django.utils.module_loading import import_string
from django_tasks_db.models import DBTaskResult
from filelock import FileLock, Timeout

from kg import database
from kg.errors import UserError
from kg.faults import fault_of
from kg.models import Job, LogLine
from termloom.accounts.models import User

QUEUES = ("files", "models")
MODEL_KINDS = ("run", "tag", "cluster", "train", "validate", "silver", "predict", "map")
REPORT_SECONDS = 0.5

Listener = Callable[[str, int, int], None]
logger = logging.getLogger(__name__)


class Cancelled(UserError):
    pass


class Reporter:
    """Given to a job's function. `progress` raises Cancelled once someone has asked for that."""

    def __init__(self, job: Job, listener: Listener | None = None) -> None:
        self.job, self.listener = job, listener
        self.current, self.reported_at = "", 0.0
        # A step may count several times over. When this count began, from what, and where it is.
        self.count_began, self.count_from, self.count = 0.0, 0, (0, 0)

    def step(self, name: str) -> None:
        self.current, self.reported_at = name, 0.0
        self.progress(0, 0)

    def log(self, text: str) -> None:
        LogLine.objects.create(job=self.job, text=text)

    def progress(self, done: int, total: int) -> None:
        now = time.monotonic()
        if done < self.count[0] or total != self.count[1]:
            self.count_began, self.count_from = now, done
        self.count = done, total
        if now - self.reported_at < REPORT_SECONDS:
            return
        self.reported_at, left = now, None
        if self.count_from < done <= total:
            left = (now - self.count_began) * (total - done) / (done - self.count_from)
        wanted = Job.objects.filter(pk=self.job.pk, cancel_requested=False)
        if not wanted.update(step=self.current, done=done, total=total, seconds_left=left):
            raise Cancelled("Cancelled.")
        if self.listener:
            self.listener(self.current, done, total)


def create(
    kind: str,
    title: str,
    function: Callable[..., dict[str, Any]],
    author: User | None = None,
    **arguments: Any,
) -> Job:
    """A job that will call `function(reporter, **arguments)`."""
    return Job.objects.create(
        kind=kind, title=title, function=path_of(function), author=author, arguments=arguments
    )


def path_of(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__name__}"


def enqueue(job: Job) -> Job:
    _perform.using(queue_name="models" if job.kind in MODEL_KINDS else "files").enqueue(job.pk)
    return job


@task(queue_name="files")
def _perform(job_id: int) -> None:
    job = Job.objects.get(pk=job_id)
    try:
        with suppress(UserError):  # The job's page shows it.
            execute(job)
    except Exception:
        logger.exception("%s failed", job)


def execute(job: Job, listener: Listener | None = None) -> dict[str, Any]:
    """Carry the job out in this process, record how it ended, and return its result."""
    row = Job.objects.filter(pk=job.pk)
    with lock(f"job-{job.pk}"):
        queued = row.filter(status=Job.Status.QUEUED, function=job.function)
        if not queued.update(status=Job.Status.RUNNING, started_at=timezone.now()):
            raise Cancelled("Cancelled.")
        try:
            result = import_string(job.function)(Reporter(job, listener), **job.arguments)
        except Cancelled, KeyboardInterrupt:
            _end(job, Job.Status.CANCELLED)
            raise
        except Exception as error:
            expected = isinstance(error, UserError)
            message = (
                str(error) if expected else fault_of(error) or f"{type(error).__name__}: {error}"
            )
            _end(job, Job.Status.FAILED, "" if expected else traceback.format_exc(), error=message)
            raise
        _end(job, Job.Status.FINISHED, result=result)
    return result


def _end(job: Job, status: Job.Status, trace: str = "", **fields: Any) -> None:
    active = Job.objects.filter(pk=job.pk, status__in=Job.ACTIVE)
    if active.update(status=status, ended_at=timezone.now(), **fields):
        text = f"{status.label}. {fields.get('error', '')}".strip()
        LogLine.objects.create(job=job, text=text, traceback=trace)
    if status == Job.Status.CANCELLED or not job.is_preview:
        shutil.rmtree(job.uploads, ignore_errors=True)
    with suppress(OSError):
        _lock_path(f"job-{job.pk}").unlink()


def cancel(job: Job) -> None:
    Job.objects.filter(pk=job.pk).update(cancel_requested=True)
    if Job.objects.filter(pk=job.pk, status=Job.Status.QUEUED).exists():
        _end(job, Job.Status.CANCELLED)


def reopen(job: Job) -> bool:
    """Queue a job that stopped early once more. False if it has not stopped so."""
    fresh = {"cancel_requested": False, "error": "", "ended_at": None, "done": 0, "total": 0}
    stopped = Job.objects.filter(pk=job.pk, status__in=Job.STOPPED)
    is_reopened = bool(stopped.update(status=Job.Status.QUEUED, **fresh))
    job.refresh_from_db()
    return is_reopened


def notice_interruptions() -> None:
    for job in Job.objects.filter(status=Job.Status.RUNNING):
        if not _is_held(_lock_path(f"job-{job.pk}")):
            _end(job, Job.Status.INTERRUPTED, error="Its process stopped before it finished.")


def is_waiting(queue: str) -> bool:
    sql = f"SELECT 1 FROM {DBTaskResult._meta.db_table} WHERE status = 'READY' AND queue_name = :q"
    return bool(database.select(sql, q=queue))


def give_way() -> None:
    """For a process that trains or runs models: curators' clicks come first."""
    if hasattr(os, "nice"):
        os.nice(10)


def hand_out_again(queue: str) -> None:
    """Jobs whose worker died between taking and starting them. Starting one twice does no harm."""
    for job in Job.objects.filter(status=Job.Status.QUEUED):
        own = DBTaskResult.objects.filter(queue_name=queue, args_kwargs__args__0=job.pk)
        if own.exists() and not own.filter(status="READY").exists():
            enqueue(job)


@contextmanager
def announce_worker() -> Iterator[None]:
    name = f"worker-{os.getpid()}"
    try:
        with lock(name):
            yield
    finally:
        _lock_path(name).unlink(missing_ok=True)


def worker_is_alive() -> bool:
    return any(map(_is_held, _lock_path("").glob("worker-*")))


def lock(name: str) -> Any:
    """Excludes every other process of this installation."""
    return FileLock(_lock_path(name))


def _lock_path(name: str) -> Path:
    return settings.TERMLOOM_HOME / "locks" / name


def _is_held(path: Path) -> bool:
    try:
        with FileLock(path, blocking=False):
            return False
    except Timeout:
        return True
