"""Permanent terms and concept ids, and the versions that arrange them."""

from django.db import models
from django.utils.translation import gettext_lazy

from kg.graph.members import CANDIDATE, STATUSES
from kg.models.jobs import Job


class SemanticType(models.Model):
    """A concept has broad types. A finer one that it was given is kept as 'is a'."""

    name = models.CharField(max_length=100, unique=True)
    broader = models.ForeignKey("self", models.PROTECT, null=True, related_name="finer")

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def path(self) -> list[str]:
        """Its broad type, then itself if it is a finer one."""
        return [self.broader.name, self.name] if self.broader else [self.name]


class Term(models.Model):
    """Permanent, and owned by no run. `text` is the first spelling seen of `key`.

    `sense` is empty unless the string is ambiguous: then it is a vocabulary id, or for an
    abbreviation its long form.
    """

    language = models.CharField(max_length=8)
    text = models.TextField()
    key = models.TextField()
    sense = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["key", "language", "sense"], name="unique_term")
        ]

    def __str__(self) -> str:
        return self.text


class Concept(models.Model):
    """The ledger of ids. A row is never deleted, so a number is never used twice."""

    id = models.BigIntegerField(primary_key=True)
    founders = models.JSONField()  # the terms that it was made for


class FormerTerm(models.Model):
    """A term that an id had when it left the graph. These redirect it and bring it back."""

    concept = models.ForeignKey(Concept, models.PROTECT)
    term = models.ForeignKey(Term, models.PROTECT)


class GraphVersion(models.Model):
    """What one run made. Counts are stored because counting rows is slow."""

    job = models.OneToOneField(Job, models.PROTECT, related_name="version")
    tagging = models.ForeignKey("Tagging", models.PROTECT)
    term_count = models.BigIntegerField(default=0)
    concept_count = models.BigIntegerField(default=0)
    discovered_count = models.BigIntegerField(default=0)
    published_at = models.DateTimeField(null=True)
    # While it is not live: the last judgement that it is known to obey.
    position = models.BigIntegerField(default=0, db_default=0)
    # Its search index has the memberships up to this id.
    last_indexed_member = models.BigIntegerField(default=0, db_default=0)


class Graph(models.Model):
    """The installation's one graph. Its row is the lock that orders decisions and switches."""

    live = models.ForeignKey(GraphVersion, models.PROTECT, null=True, related_name="+")
    previous = models.ForeignKey(GraphVersion, models.PROTECT, null=True, related_name="+")
    # A run's result that waits for an admin.
    held = models.ForeignKey(GraphVersion, models.PROTECT, null=True, related_name="+")
    last_concept_id = models.BigIntegerField(default=0)
    # The last judgement that models may learn from. Only Retrain advances it.
    training_position = models.BigIntegerField(default=0)


class Membership(models.Model):
    """A term in a version: where the machine put it, and its concept after the decisions.

    `concept` is null for a rejected term and for an ambiguous string with no sense.
    """

    class Origin(models.TextChoices):
        VOCABULARY = "vocabulary", gettext_lazy("from a vocabulary")
        DISCOVERED = "discovered", gettext_lazy("discovered in text")
        ABBREVIATION = "abbreviation", gettext_lazy("abbreviation defined in text")
        AMBIGUOUS = "ambiguous", gettext_lazy("ambiguous mention")
        CURATOR = "curator", gettext_lazy("named by a curator")
        TRANSLATED = "translated", gettext_lazy("translated by machine")

    version = models.ForeignKey(GraphVersion, models.PROTECT, db_index=False)
    term = models.ForeignKey(Term, models.PROTECT, db_index=False)
    concept = models.ForeignKey(Concept, models.PROTECT, null=True, db_index=False)
    machine_group = models.BigIntegerField(null=True)
    origin = models.CharField(max_length=12, choices=Origin)
    count = models.BigIntegerField(default=0)
    codes = models.JSONField(default=list)  # [[vocabulary, id], ...]
    # Counts by type: of the tagger's predictions, and of the vocabularies' entries.
    type_votes = models.JSONField(default=dict)
    listed_types = models.JSONField(default=dict)
    is_heading = models.BooleanField(default=False)  # its vocabulary lists it first for its id
    source = models.BigIntegerField(null=True)  # the term that was translated

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "term"], name="unique_member")]
        indexes = [
            models.Index(fields=["version", "concept"]),
            models.Index(fields=["version", "machine_group"]),
            models.Index(fields=["version", "id"], name="member_order"),
        ]


class ConceptState(models.Model):
    """A concept as one version shows it."""

    version = models.ForeignKey(GraphVersion, models.PROTECT, db_index=False)
    concept = models.ForeignKey(Concept, models.PROTECT, db_index=False)
    preferred = models.ForeignKey(Term, models.PROTECT, db_index=False)
    types = models.JSONField()
    finer_types = models.JSONField(default=list)
    status = models.CharField(max_length=10, choices=[(s, s) for s in STATUSES], default=CANDIDATE)
    term_count = models.IntegerField()
    mention_count = models.BigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["version", "concept"], name="unique_concept_state")
        ]
        indexes = [models.Index(fields=["version", "-mention_count", "concept"])]


class ChangedConcept(models.Model):
    """Its run made it, or gave it other terms than it had in the version before."""

    version = models.ForeignKey(GraphVersion, models.PROTECT, db_index=False)
    concept = models.ForeignKey(Concept, models.PROTECT, db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "concept"], name="unique_change")]
