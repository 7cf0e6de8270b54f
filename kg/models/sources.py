"""What people bring: documents and vocabularies, and the imports they came by."""

from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse

from kg.models.jobs import Job


class SourceQuerySet(models.QuerySet["Source"]):
    def imported(self) -> SourceQuerySet:
        finished = Import.objects.filter(source=models.OuterRef("pk"), finished=True)
        return self.filter(models.Exists(finished)).order_by("name")

    def visible(self) -> SourceQuerySet:
        return self.imported().filter(withdrawn=False)


class Source(models.Model):
    class Kind(models.TextChoices):
        CORPUS = "corpus"
        VOCABULARY = "vocabulary"
        TRIPLES = "triples"

    kind = models.CharField(max_length=12, choices=Kind)
    name = models.CharField(max_length=100)
    withdrawn = models.BooleanField(default=False)  # runs leave it out

    objects = SourceQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "name"], name="unique_source")]

    def __str__(self) -> str:
        return self.name

    def finished_imports(self) -> list[int]:
        """Rows picked by these come in the order of their ids, with no need to sort them all."""
        return list(self.imports.filter(finished=True).values_list("pk", flat=True))


class Withdrawal(models.Model):
    """Who withdrew a source or put it back, and when."""

    source = models.ForeignKey(Source, models.PROTECT)
    withdrawn = models.BooleanField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    at = models.DateTimeField(auto_now_add=True)


class Import(models.Model):
    """Its rows are invisible until `finished`, and are deleted if it never gets there."""

    source = models.ForeignKey(Source, models.PROTECT, related_name="imports")
    job = models.ForeignKey(Job, models.PROTECT)
    added = models.BigIntegerField(default=0)
    removed = models.BigIntegerField(default=0)
    finished = models.BooleanField(default=False)


class DocumentQuerySet(models.QuerySet["Document"]):
    def visible(self) -> DocumentQuerySet:
        return self.filter(first_import__finished=True)

    def listed(self, **listing: Any) -> DocumentQuerySet:
        """Those that a corpus has now. `listing` narrows down which."""
        current = CorpusDocument.objects.current().filter(document=models.OuterRef("pk"), **listing)
        return self.filter(models.Exists(current))


class Document(models.Model):
    """Never changes: a revised text is a new document. The title opens the text."""

    class Side(models.TextChoices):
        TRAIN = "train"
        DEV = "dev"
        TEST = "test"

    identifier = models.CharField(max_length=255)
    text = models.TextField()
    text_hash = models.CharField(max_length=64, db_index=True)
    title_length = models.IntegerField(default=0)
    language = models.CharField(max_length=8)
    side = models.CharField(max_length=5, choices=Side)
    first_import = models.ForeignKey(Import, models.PROTECT)

    objects = DocumentQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["identifier", "text_hash"], name="unique_document")
        ]

    def get_absolute_url(self) -> str:
        return reverse("document", args=[self.pk])

    @property
    def title(self) -> str:
        return self.text[: self.title_length]


class ListingQuerySet(models.QuerySet["CorpusDocument"]):
    def current(self) -> ListingQuerySet:
        kept = models.Q(removed_by=None) | models.Q(removed_by__finished=False)
        return self.filter(kept, added_by__finished=True)


class CorpusDocument(models.Model):
    corpus = models.ForeignKey(Source, models.PROTECT, db_index=False)
    document = models.ForeignKey(Document, models.PROTECT, related_name="listings")
    added_by = models.ForeignKey(Import, models.PROTECT)
    # The PubMed update that revised or deleted it. The document and all work on it stay.
    removed_by = models.ForeignKey(Import, models.SET_NULL, null=True, related_name="+")

    objects = ListingQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["corpus", "document"], name="unique_corpus_document")
        ]


class VocabularyEntry(models.Model):
    """One name as its vocabulary wrote it. `code` is empty in a plain list of terms."""

    vocabulary = models.ForeignKey(Source, models.PROTECT, db_index=False)
    code = models.CharField(max_length=100, db_index=True)
    text = models.CharField(max_length=300)
    semantic_type = models.CharField(max_length=100)
    added_by = models.ForeignKey(Import, models.PROTECT)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["vocabulary", "text", "code", "semantic_type"], name="unique_entry"
            )
        ]
