"""What Termloom remembers of its Label Studio projects."""

import uuid

from django.conf import settings
from django.db import models

from curation.models.gold import GoldSet, Rating
from curation.models.review import Judgement


class StudioAccount(models.Model):
    """A new installation of Label Studio reuses numbers, so the email is part of who this is."""

    number = models.BigIntegerField()
    email = models.CharField(max_length=254, blank=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["email", "number"]
        constraints = [
            models.UniqueConstraint(fields=["number", "email"], name="unique_studio_account")
        ]

    def __str__(self) -> str:
        return self.email or f"account {self.number}"


class StudioProject(models.Model):
    """For a gold set, or without one for the synonym queue."""

    # Written into the project and its tasks, since Label Studio ignores the ids that it is given.
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    gold_set = models.OneToOneField(GoldSet, models.CASCADE, null=True, related_name="+")
    number = models.BigIntegerField(null=True)  # its id in Label Studio
    tasks = models.IntegerField(default=0)
    pushed_at = models.DateTimeField(null=True)
    pulled_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.gold_set.name if self.gold_set else "the synonym queue"

    @property
    def marker(self) -> str:
        return f"termloom-{self.key.hex}"


class StudioAnswer(models.Model):
    """One account's answer to one question: as last fetched, and what Termloom made of it."""

    project = models.ForeignKey(
        StudioProject, models.CASCADE, related_name="answers", db_index=False
    )
    subject = models.CharField(max_length=100)  # "passage:12", or a queue's "synonym:12:34"
    account = models.ForeignKey(StudioAccount, models.PROTECT, related_name="answers")
    task = models.BigIntegerField(null=True)  # None once the project there is gone
    given = models.JSONField(null=True)  # None once it is deleted there
    problem = models.TextField(blank=True)  # why `given` is held back

    taken = models.JSONField(null=True)  # the `given` that counts
    credited = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    judgement = models.ForeignKey(Judgement, models.PROTECT, null=True, related_name="+")
    rating = models.ForeignKey(Rating, models.SET_NULL, null=True, related_name="+")
    revision = models.IntegerField(default=0)  # the rating's; a later one was made in the editor

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "subject", "account"], name="unique_studio_answer"
            )
        ]
