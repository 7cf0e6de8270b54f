"""Mappings that came in SSSOM files."""

from django.db import models

from curation.models.review import Judgement
from kg.models import Job, Term


class ImportedMapping(models.Model):
    """A row that was imported. No version owns it, so a pair to review outlasts every run."""

    class Mode(models.TextChoices):
        REVIEW = "review", "pairs to review"
        DECISIONS = "decisions"

    job = models.ForeignKey(Job, models.PROTECT, related_name="mappings")
    mode = models.CharField(max_length=10, choices=Mode)
    # Of the row as it was written, since its ids may stand for other terms by the next import.
    digest = models.CharField(max_length=64)
    subject = models.CharField(max_length=100, db_index=True)
    left = models.ForeignKey(Term, models.PROTECT, related_name="+", db_index=False)
    right = models.ForeignKey(Term, models.PROTECT, related_name="+", db_index=False)
    chance = models.FloatField()  # that the two are the same
    reason = models.CharField(max_length=100)
    reviewers = models.JSONField(default=list)  # as the file names them
    judgement = models.OneToOneField(Judgement, models.PROTECT, null=True, related_name="mapping")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["mode", "digest"], name="unique_mapping")]
