"""What each job read and made, and what became of each run's version of the graph."""

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy

from kg.models import Job


class StageRun(models.Model):
    """Written when the stage starts; `seconds` is set when it ends."""

    job = models.ForeignKey(Job, models.PROTECT, related_name="stages")
    name = models.CharField(max_length=20)
    artifact = models.CharField(max_length=100, blank=True)
    reused = models.BooleanField(default=False)
    started_at = models.DateTimeField(null=True)
    seconds = models.FloatField(null=True)
    report = models.JSONField(default=dict)
    # How its model was made, if it made one. This copy outlives the model's folder.
    model_record = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "name"], name="unique_stage_run")]

    def get_absolute_url(self) -> str:
        return reverse("model", args=[self.pk])


class SourceRead(models.Model):
    """A table that a job read from the database."""

    job = models.ForeignKey(Job, models.PROTECT, related_name="sources_read")
    name = models.CharField(max_length=20)
    artifact = models.CharField(max_length=100)
    # Equal stamps mean equal tables, which lets a plan be made without reading them.
    stamp = models.CharField(max_length=64, db_index=True)
    origin = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "name"], name="unique_source_read")]


class Run(models.Model):
    """What a run settled when it first started. Resuming it changes none of this."""

    job = models.OneToOneField(Job, models.PROTECT, primary_key=True, related_name="run")
    # The run whose models it keeps.
    base = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    # By stage, the last run that asked to redo it. It is part of the stage's key.
    editions = models.JSONField(default=dict)
    training_position = models.BigIntegerField(default=0)  # the last judgement that its models know
    # Seconds by stage: on the reference machine, and as expected here.
    nominal = models.JSONField(default=dict)
    estimates = models.JSONField(default=dict)
    # Its result was the version that this earlier run had made.
    same_as = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")


class VersionEvent(models.Model):
    """Append-only, and kept when the version is pruned."""

    class Action(models.TextChoices):
        PUBLISHED = "published", gettext_lazy("went live")
        HELD = "held", gettext_lazy("was held for an admin")
        APPROVED = "approved", gettext_lazy("was published by an admin")
        DISCARDED = "discarded", gettext_lazy("was discarded")
        SUPERSEDED = "superseded", gettext_lazy("gave way to a newer run")
        RESTORED = "restored", gettext_lazy("was rolled back to")

    GOING_LIVE = (Action.PUBLISHED, Action.APPROVED, Action.RESTORED)

    run = models.ForeignKey(Job, models.PROTECT, related_name="version_events")
    action = models.CharField(max_length=12, choices=Action)
    position = models.BigIntegerField()  # the last judgement before it
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True)
    at = models.DateTimeField()


class Comparison(models.Model):
    """Two runs' versions, with the same decisions applied. The first version has no `old`."""

    old = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    new = models.ForeignKey(Job, models.PROTECT, related_name="comparisons")
    sizes = models.JSONField()  # by name: the old count and the new
    changes = models.JSONField()  # by kind: how many
    scores = models.JSONField()
    objections = models.JSONField()  # why the new one should not go live unseen
    artifact = models.CharField(max_length=100, blank=True)  # lists every change
    created_at = models.DateTimeField(auto_now_add=True)

    def get_absolute_url(self) -> str:
        return reverse("comparison", args=[self.pk])
