"""A version's search index, which kg.graph.search_index writes and reads."""

from django.db import models

from kg.models.graph import GraphVersion


class SearchGram(models.Model):
    """A few characters, and the ranks of the terms that have them as a Roaring bitmap."""

    version = models.ForeignKey(GraphVersion, models.PROTECT, db_index=False)
    gram = models.CharField(max_length=10)
    ranks = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "gram"], name="unique_gram")]


class SearchPage(models.Model):
    """The ids of the terms at consecutive ranks."""

    version = models.ForeignKey(GraphVersion, models.PROTECT, db_index=False)
    number = models.IntegerField()
    terms = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "number"], name="unique_page")]
