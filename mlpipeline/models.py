"""What each stage of a job made."""

from django.db import models

from kg.models import Job


class StageRun(models.Model):
    """Written when the stage starts; `seconds` is set when it ends."""

    job = models.ForeignKey(Job, models.PROTECT, related_name="stages")
    name = models.CharField(max_length=20)
    artifact = models.CharField(max_length=100, blank=True)
    reused = models.BooleanField(default=False)
    seconds = models.FloatField(null=True)
    report = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "name"], name="unique_stage_run")]
