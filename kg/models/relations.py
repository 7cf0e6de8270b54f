"""Relation types, and the triples that sources and runs state. Curators' triples are decisions."""

from django.db import models

from kg.models.graph import GraphVersion, Term
from kg.models.sources import Import
from kg.relations.scheme import Relation

_SCORED = ("relation", "is_asserted", "chance", "sentences", "id")


class RelationTypeQuerySet(models.QuerySet["RelationType"]):
    def visible(self) -> RelationTypeQuerySet:
        return self.filter(models.Q(added_by=None) | models.Q(added_by__finished=True))


class RelationType(models.Model):
    """Its name never changes, since decisions and models go by it."""

    name = models.CharField(max_length=100, unique=True)
    reverse = models.CharField(max_length=110)
    heads = models.JSONField(default=list)
    tails = models.JSONField(default=list)
    added_by = models.ForeignKey(Import, models.PROTECT, null=True)

    objects = RelationTypeQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def scheme(self) -> Relation:
        return Relation(self.name, self.reverse, self.heads, self.tails)

    @property
    def is_symmetric(self) -> bool:
        return self.name == self.reverse


class TripleEnd(models.Model):
    """A head or a tail as a source wrote it: an id, a name or both."""

    code = models.CharField(max_length=100)
    name = models.CharField(max_length=300)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "code"], name="unique_end")]
        indexes = [models.Index(fields=["code"], name="end_code")]


class ImportedTriple(models.Model):
    """No version owns it. It is in a version's graph if both its ends match terms there."""

    head = models.ForeignKey(TripleEnd, models.PROTECT, related_name="+", db_index=False)
    relation = models.ForeignKey(RelationType, models.PROTECT, db_index=False)
    tail = models.ForeignKey(TripleEnd, models.PROTECT, related_name="+", db_index=False)
    added_by = models.ForeignKey(Import, models.PROTECT)

    class Meta:
        indexes = [
            models.Index(fields=["head", "relation", "tail"], name="imported_head"),
            models.Index(fields=["tail", "relation"], name="imported_tail"),
        ]


class MatchedEnd(models.Model):
    version = models.ForeignKey(GraphVersion, models.PROTECT, db_index=False)
    end = models.ForeignKey(TripleEnd, models.PROTECT, db_index=False)
    term = models.ForeignKey(Term, models.PROTECT, db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "end"], name="unique_match")]
        indexes = [models.Index(fields=["version", "term"], name="match_term")]


class PredictedTriple(models.Model):
    """What a run read between two terms. One that is not asserted only waits for review."""

    version = models.ForeignKey(GraphVersion, models.PROTECT, db_index=False)
    head = models.ForeignKey(Term, models.PROTECT, related_name="+", db_index=False)
    relation = models.ForeignKey(RelationType, models.PROTECT, db_index=False)
    tail = models.ForeignKey(Term, models.PROTECT, related_name="+", db_index=False)
    chance = models.FloatField()
    is_asserted = models.BooleanField()
    sentences = models.IntegerField()  # how many are above the threshold
    # The best ones: [document, the head's place, the tail's place, chance], as in Occurrence.
    evidence = models.JSONField()

    class Meta:
        indexes = [
            # They hold all but the evidence, so that a concept's many triples lie side by side.
            models.Index(fields=["version", "head", "tail", *_SCORED], name="predicted_head"),
            models.Index(fields=["version", "tail", "head", *_SCORED], name="predicted_tail"),
        ]
