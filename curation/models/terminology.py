"""Subsets, saved views, suggested mappings and filled spreadsheets."""

from django.conf import settings
from django.db import models
from django.urls import reverse

from kg.models import Concept, Source, Term

MAX_NAME_LENGTH = 100


class Subset(models.Model):
    """A list of concept ids. One from a filter or a branch keeps its criteria, to be updated."""

    name = models.CharField(max_length=MAX_NAME_LENGTH, unique=True)
    criteria = models.JSONField(null=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("subset", args=[self.pk])


class SubsetMember(models.Model):
    subset = models.ForeignKey(Subset, models.CASCADE, related_name="members", db_index=False)
    concept = models.ForeignKey(Concept, models.PROTECT, related_name="+", db_index=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["subset", "concept"], name="unique_in_subset")
        ]


class SavedView(models.Model):
    """Criteria of the concept table, for the whole team."""

    name = models.CharField(max_length=MAX_NAME_LENGTH, unique=True)
    criteria = models.JSONField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)

    class Meta:
        ordering = ["name"]


class Suggestion(models.Model):
    """The entries nearest to a term's concept. No version owns it, so it outlasts every run."""

    vocabulary = models.ForeignKey(Source, models.PROTECT, related_name="+")
    term = models.ForeignKey(Term, models.PROTECT, related_name="+", db_index=False)
    entries = models.JSONField()  # [[id, heading, the name that matched, score], ...], best first

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["term", "vocabulary"], name="unique_suggestion")
        ]


class FilledSheet(models.Model):
    """The answered rows of an uploaded spreadsheet, from its preview on."""

    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    name = models.TextField()
    reviewer = models.CharField(max_length=MAX_NAME_LENGTH)
    rows = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    def get_absolute_url(self) -> str:
        return reverse("sheet", args=[self.pk])
