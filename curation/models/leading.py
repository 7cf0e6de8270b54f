"""What the lead has assigned, and what was reverted."""

from django.conf import settings
from django.db import models
from django.urls import reverse

from curation.models.review import Judgement, Queue
from curation.models.terminology import Subset
from kg.models import SemanticType


class Assignment(models.Model):
    """Work for a curator's stream. Each field that is null leaves that choice open."""

    curator = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True)
    queue = models.ForeignKey(Queue, models.PROTECT, null=True)
    subset = models.ForeignKey(Subset, models.PROTECT, null=True)
    type = models.ForeignKey(SemanticType, models.PROTECT, null=True)
    priority = models.PositiveSmallIntegerField()  # 1 comes first

    class Meta:
        ordering = ["priority", "pk"]


class Reversion(models.Model):
    """An admin's undoing of one person's judgements over a period."""

    admin = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    since = models.DateTimeField()
    until = models.DateTimeField()
    created_at = models.DateTimeField(auto_now_add=True)

    def get_absolute_url(self) -> str:
        return reverse("repair")


class Reverted(models.Model):
    reversion = models.ForeignKey(Reversion, models.PROTECT, related_name="reverted")
    judgement = models.OneToOneField(Judgement, models.PROTECT, related_name="+")
    # The log never takes back an undo, so restoring makes the judgement again.
    remade_as = models.OneToOneField(Judgement, models.PROTECT, null=True, related_name="remakes")
