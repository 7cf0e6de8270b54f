"""Named releases of the graph."""

from pathlib import Path

from django.conf import settings
from django.db import models
from django.urls import reverse


class Release(models.Model):
    """Never changes. It refers to no version, run or term, so that those can be pruned."""

    name = models.CharField(max_length=64, unique=True)
    manifest = models.JSONField()
    # Kept apart from the files, so that rewriting them with their checksums still shows.
    manifest_sha256 = models.CharField(max_length=64)
    created_at = models.DateTimeField()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("release", args=[self.name])

    @property
    def folder(self) -> Path:
        return settings.TERMLOOM_HOME / "releases" / self.name
