from pathlib import Path

from django.conf import settings
from django.db import models
from django.urls import reverse


class Job(models.Model):
    """One import, run or export, whether a worker or a command carries it out."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        FINISHED = "finished"
        FAILED = "failed"
        CANCELLED = "cancelled"
        INTERRUPTED = "interrupted"

    PREVIEW = "preview"  # the kind of an import until it is confirmed
    ACTIVE = (Status.QUEUED, Status.RUNNING)
    STOPPED = (Status.FAILED, Status.CANCELLED, Status.INTERRUPTED)

    kind = models.CharField(max_length=20)
    title = models.TextField()
    function = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True)
    status = models.CharField(max_length=12, choices=Status, default=Status.QUEUED, db_index=True)
    step = models.TextField(blank=True)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    seconds_left = models.FloatField(null=True)  # until `done` reaches `total`, at its rate so far
    cancel_requested = models.BooleanField(default=False)
    result = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["kind"],
                condition=models.Q(kind="run", status__in=["queued", "running"]),
                name="one_run_at_a_time",
            )
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("run" if self.kind == "run" else "job", args=[self.pk])

    @property
    def is_active(self) -> bool:
        return self.status in self.ACTIVE

    @property
    def is_preview(self) -> bool:
        return self.kind == self.PREVIEW

    @property
    def seconds(self) -> float | None:
        if self.started_at and self.ended_at:
            return (self.ended_at - self.started_at).total_seconds()
        return None

    @property
    def uploads(self) -> Path:
        return settings.TERMLOOM_HOME / "uploads" / str(self.pk)

    @property
    def outputs(self) -> Path:
        return settings.TERMLOOM_HOME / "outputs" / str(self.pk)


class LogLine(models.Model):
    job = models.ForeignKey(Job, models.CASCADE, related_name="log")
    at = models.DateTimeField(auto_now_add=True)
    text = models.TextField()
    traceback = models.TextField(blank=True)  # for admins alone: it shows the server's paths
