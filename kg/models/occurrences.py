"""Where terms are in the documents."""

from django.db import models

from kg.models.graph import GraphVersion, Term
from kg.models.jobs import Job
from kg.models.sources import Document


class Tagging(models.Model):
    """One output of the discovery stage; versions that share it share its occurrences."""

    artifact = models.CharField(max_length=100, unique=True)
    job = models.ForeignKey(Job, models.PROTECT)
    finished = models.BooleanField(default=False)
    # The documents that it read: those of these corpora (or of all), up to this id.
    corpora = models.JSONField(default=list)
    last_document = models.BigIntegerField(null=True)


class Places(models.Model):
    """A term in a document. Each span is [start, end, sentence start, sentence end]."""

    term = models.ForeignKey(Term, models.PROTECT, db_index=False)
    document = models.ForeignKey(Document, models.PROTECT)
    spans = models.JSONField()

    class Meta:
        abstract = True


class Occurrence(Places):
    """What the machine marked."""

    tagging = models.ForeignKey(Tagging, models.PROTECT, db_index=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["tagging", "term", "document"], name="unique_occurrence"
            )
        ]


class Correction(Places):
    """Takes the place of an occurrence, or adds one, because of a decision. It may be empty."""

    version = models.ForeignKey(GraphVersion, models.PROTECT, db_index=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["version", "term", "document"], name="unique_correction"
            )
        ]


class Sighting(Places):
    """Where a string that curators are asked about is written, marked or not."""

    tagging = models.ForeignKey(Tagging, models.PROTECT, db_index=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tagging", "term", "document"], name="unique_sighting")
        ]


class Search(models.Model):
    """All sightings of this string are stored."""

    tagging = models.ForeignKey(Tagging, models.PROTECT, db_index=False)
    term = models.ForeignKey(Term, models.PROTECT, db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tagging", "term"], name="unique_search")]


class Dropped(models.Model):
    """A string that the tagger predicted and cleaning kept out of the graph."""

    tagging = models.ForeignKey(Tagging, models.PROTECT, db_index=False)
    term = models.ForeignKey(Term, models.PROTECT, db_index=False)
    reason = models.CharField(max_length=40)
    type = models.CharField(max_length=100)
    predictions = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tagging", "term"], name="unique_dropped")]
        indexes = [
            models.Index(fields=["tagging", "-predictions", "term"], name="dropped_order"),
            models.Index(fields=["tagging", "reason", "-predictions", "term"], name="dropped_why"),
        ]
