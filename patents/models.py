"""What patent files say besides their text, and what the analysis pages keep."""

from pathlib import Path

from django.conf import settings
from django.db import models

from kg.models import Import, Job, Source


class Publication(models.Model):
    """All that a corpus knows of one number after an import. The latest finished row counts.

    It meets its document by that number, so it may come before or after the text.
    """

    added_by = models.ForeignKey(Import, models.CASCADE, related_name="+")
    number = models.CharField(max_length=255)
    application = models.TextField(blank=True)
    date = models.DateField(null=True)
    title = models.TextField(blank=True)
    family = models.TextField(blank=True)
    assignees = models.JSONField(default=list)
    codes = models.JSONField(default=list)
    # Of its text in the corpus, as `Patent` has it; 0 if no patent import brought one.
    fullness = models.SmallIntegerField(default=0)


class Technology(models.Model):
    name = models.CharField(max_length=100, unique=True)
    synonyms = models.JSONField()

    class Meta:
        ordering = ["name"]


class StringTable(models.Model):
    name = models.CharField(max_length=255)
    links = models.JSONField()  # [[name, name, text-mining score], ...], each pair once
    link_count = models.IntegerField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]


class Analysis(models.Model):
    """A corpus's counts at one moment. Its tables are files, which can always be made again."""

    corpus = models.OneToOneField(Source, models.CASCADE, related_name="+")
    job = models.ForeignKey(Job, models.PROTECT, related_name="+")
    key = models.CharField(max_length=32)
    basis = models.JSONField()  # what it was counted from, to tell when it is out of date
    summary = models.JSONField()
    made_at = models.DateTimeField()

    @property
    def folder(self) -> Path:
        return settings.TERMLOOM_HOME / "analyses" / str(self.corpus_id) / self.key
