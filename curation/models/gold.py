"""Gold sets: their documents, what each rater marked, the rulings, and the frozen versions.

Marks are stored as lists in the order of `Mark`'s fields, with offsets into the whole document.
Relations are stored likewise, in the order of `Relation`'s fields.
"""

import uuid

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy, pgettext_lazy

from kg.annotated.relations import Relation, from_rows
from kg.models import Document, Job
from kg.text.spans import Mark, Span


class Machine(models.TextChoices):
    DICTIONARY = "dictionary", gettext_lazy("the dictionary")
    TAGGER = "tagger", gettext_lazy("the tagger")
    FILE = "file", gettext_lazy("the imported suggestions")


# Those that Termloom can run itself.
OWN_MACHINES = [Machine.DICTIONARY.value, Machine.TAGGER.value]


class Marked(models.Model):
    rows = models.JSONField(default=list)

    class Meta:
        abstract = True

    @property
    def marks(self) -> list[Mark]:
        return [Mark(*row) for row in self.rows]

    @property
    def spans(self) -> list[Span]:
        return [Span(*row[:3]) for row in self.rows]


class Related(Marked):
    relation_rows = models.JSONField(default=list)

    class Meta:
        abstract = True

    @property
    def relations(self) -> list[Relation]:
        return from_rows(self.relation_rows)


class GoldSet(models.Model):
    name = models.CharField(max_length=100, unique=True)
    # Each has a name, a colour, a key, and the semantic types that a machine's marks get it for.
    labels = models.JSONField(default=list)
    relation_labels = models.JSONField(default=list)  # each has a name, a key and "symmetric"
    guidelines = models.TextField(blank=True)
    allows_overlaps = models.BooleanField(default=False)
    raters_per_document = models.PositiveSmallIntegerField(default=1)
    shared_percent = models.PositiveSmallIntegerField(default=100)  # the rest get one rater
    passage_length = models.PositiveIntegerField(default=0)  # 0 hands out whole documents
    suggestions = models.CharField(max_length=12, choices=Machine, blank=True)
    uncertain_first = models.BooleanField(default=False)
    practice = models.ForeignKey("GoldVersion", models.PROTECT, null=True, blank=True)
    practice_size = models.PositiveSmallIntegerField(default=3)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("gold_set", args=[self.pk])

    @property
    def label_names(self) -> list[str]:
        return [label["name"] for label in self.labels]

    @property
    def relation_names(self) -> list[str]:
        return [label["name"] for label in self.relation_labels]

    @property
    def symmetric_names(self) -> set[str]:
        return {label["name"] for label in self.relation_labels if label["symmetric"]}


class GoldDocument(models.Model):
    gold_set = models.ForeignKey(GoldSet, models.PROTECT, related_name="documents", db_index=False)
    document = models.ForeignKey(Document, models.PROTECT)
    position = models.IntegerField()
    source = models.CharField(max_length=200)  # the corpus and seed, or the files
    date = models.DateField(null=True)
    is_tokenised = models.BooleanField(default=False)
    is_finished_gold = models.BooleanField(default=False)  # it came so, and needs no more raters

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["gold_set", "document"], name="unique_gold_document")
        ]
        indexes = [models.Index(fields=["gold_set", "id"], name="gold_document_order")]


class Passage(models.Model):
    """What is handed to an annotator: a whole document, or a stretch of a long one."""

    gold_document = models.ForeignKey(GoldDocument, models.PROTECT, related_name="passages")
    start = models.IntegerField()
    end = models.IntegerField()
    needed = models.PositiveSmallIntegerField()
    finished = models.PositiveSmallIntegerField(default=0)  # ratings, without those for practice
    uncertainty = models.FloatField(default=0)

    class Meta:
        indexes = [
            models.Index(
                fields=["gold_document", "id"],
                condition=models.Q(finished__lt=models.F("needed")),
                name="passage_open",
            )
        ]

    @property
    def is_complete(self) -> bool:
        return self.finished >= self.needed

    @property
    def is_whole_document(self) -> bool:
        return self.end - self.start == len(self.gold_document.document.text)

    def holds(self, span: Span) -> bool:
        return self.start <= span.start < span.end <= self.end


class Rater(models.Model):
    """An annotator of a set, or only a name that came with imported files."""

    gold_set = models.ForeignKey(GoldSet, models.PROTECT, related_name="raters", db_index=False)
    name = models.CharField(max_length=150)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True)
    takes_work = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["gold_set", "name"], name="unique_rater")]


class Rating(Related):
    """One rater's work on one passage. What it holds is the sum of its edits."""

    # Names the browser's unsent edits, which must never reach another installation's rating.
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    passage = models.ForeignKey(Passage, models.PROTECT, related_name="ratings", db_index=False)
    rater = models.ForeignKey(Rater, models.PROTECT, related_name="ratings")
    practice = models.ForeignKey("GoldVersion", models.PROTECT, null=True)
    is_imported = models.BooleanField(default=False)
    dismissed = models.JSONField(default=list)  # offered spans that the rater turned down
    revision = models.IntegerField(default=0)
    place = models.IntegerField(default=0)  # where the rater stopped reading
    seconds = models.FloatField(default=0)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["passage", "rater"], name="unique_rating")]

    def get_absolute_url(self) -> str:
        return reverse("gold_editor", args=[self.key])


class Edit(models.Model):
    """Append-only. The token makes an edit that is sent twice count once."""

    rating = models.ForeignKey(Rating, models.PROTECT, related_name="edits", db_index=False)
    token = models.CharField(max_length=40)
    changes = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["rating", "token"], name="unique_edit")]


class Exposure(models.Model):
    """The user has seen other people's marks on this text, and so can no longer rate it blind."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, db_index=False)
    text_hash = models.CharField(max_length=64)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "text_hash"], name="unique_exposure")
        ]


class Prediction(Marked):
    """A machine's marks on a document that it was not trained on."""

    gold_document = models.ForeignKey(
        GoldDocument, models.PROTECT, related_name="predictions", db_index=False
    )
    machine = models.CharField(max_length=12, choices=Machine)
    job = models.ForeignKey(Job, models.PROTECT)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["gold_document", "machine"], name="unique_prediction")
        ]


class Ruling(Related):
    """What settles a dispute. Append-only: the newest for a signature holds."""

    passage = models.ForeignKey(Passage, models.PROTECT, related_name="rulings")
    signature = models.CharField(max_length=64)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    token = models.CharField(max_length=40, db_index=True)  # shared by rulings made in one go
    is_undo = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)


class Dispute(models.Model):
    """A place where the raters of a complete passage differ. It is derived from their marks."""

    class Kind(models.TextChoices):
        BOUNDARY = "boundary", pgettext_lazy("kind of dispute", "Boundary")
        LABEL = "label", pgettext_lazy("kind of dispute", "Label")
        MISSED = "missed", pgettext_lazy("kind of dispute", "Missed")
        FLAGGED = "flagged", pgettext_lazy("kind of dispute", "Flagged")
        RELATION = "relation", pgettext_lazy("kind of dispute", "Relation")

    passage = models.ForeignKey(Passage, models.PROTECT, related_name="disputes")
    start = models.IntegerField()
    end = models.IntegerField()
    kind = models.CharField(max_length=10, choices=Kind)
    versions = models.JSONField()  # [[rater, marks], ...], or relations in place of marks
    signature = models.CharField(max_length=64)  # this place with these versions
    likeness = models.CharField(max_length=64, db_index=True)  # these words with these versions
    ruling = models.ForeignKey(Ruling, models.PROTECT, null=True)

    @property
    def is_about_relations(self) -> bool:
        return self.kind == self.Kind.RELATION


class GoldVersion(models.Model):
    gold_set = models.ForeignKey(GoldSet, models.PROTECT, related_name="versions", db_index=False)
    number = models.IntegerField()
    digest = models.CharField(max_length=64)
    statistics = models.JSONField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["gold_set__name", "-number"]
        constraints = [
            models.UniqueConstraint(fields=["gold_set", "number"], name="unique_gold_version")
        ]

    def __str__(self) -> str:
        return f"{self.gold_set.name}, version {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("gold_version", args=[self.gold_set_id, self.number])


class FrozenDocument(Related):
    version = models.ForeignKey(GoldVersion, models.PROTECT, related_name="documents")
    gold_document = models.ForeignKey(GoldDocument, models.PROTECT)
