"""Corpora, vocabularies, importing them, and the semantic types."""

from typing import Any

import django_filters
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from kg.importing import create_import, previews
from kg.importing.pubmed import create_fetch
from kg.models import Job, SemanticType, Source, VocabularyEntry
from kg.types.editing import save_type
from kg.views.api.jobs import started, starts_job
from kg.views.sources import FORMATS, previewed, with_sizes
from termloom.accounts.access import Request
from termloom.accounts.models import Role
from termloom.api import inputs
from termloom.api.operations import operation
from termloom.api.paging import Rows


class SourceSummary(serializers.ModelSerializer):
    size = serializers.IntegerField(help_text="Documents, entries or triples.")

    class Meta:
        model = Source
        fields = ["id", "kind", "name", "size", "withdrawn"]


class SourceFilter(django_filters.FilterSet):
    kind = django_filters.ChoiceFilter(choices=Source.Kind.choices)
    name = django_filters.CharFilter()


class Entry(serializers.ModelSerializer):
    class Meta:
        model = VocabularyEntry
        fields = ["code", "text", "semantic_type"]


class EntryFilter(django_filters.FilterSet):
    code = django_filters.CharFilter()
    text = django_filters.CharFilter()


def format_field(kind: str) -> serializers.ChoiceField:
    return serializers.ChoiceField(
        ["", *FORMATS[kind]], default="", source="file_format", help_text="Told from the file."
    )


class Files(inputs.Input):
    files = inputs.files()
    name = serializers.CharField()
    preview = serializers.BooleanField(
        default=False, help_text="The job's result is the first rows. Confirm it to import."
    )


class Columns(inputs.Input):
    text_column = inputs.optional_text(help_text="Of a table. Told from the header.")
    id_column = inputs.optional_text()


class CorpusFiles(Files, Columns):
    format = format_field(Source.Kind.CORPUS)


class Rereading(Columns):
    format = inputs.optional_text(source="file_format")


class PubMedChoice(inputs.Input):
    name = serializers.CharField()
    query = inputs.optional_text()
    pmids = inputs.optional_text(help_text="Between commas or spaces, if there is no query.")


class VocabularyFiles(Files):
    format = format_field(Source.Kind.VOCABULARY)
    type = inputs.optional_text(source="default_type", help_text="Of terms that have none.")
    sources = inputs.optional_text(help_text="For UMLS: such as MSH, NCI.")
    term_types = inputs.optional_text(help_text="For UMLS: such as MH, PT, SY.")
    all_types = serializers.BooleanField(default=False, help_text="For UMLS: beyond BIOS's types.")


class TypeName(inputs.Input):
    name = serializers.CharField()
    broader = serializers.CharField(allow_null=True, default=None)


@operation(SourceSummary, paged=True, filters=SourceFilter)
def list_sources(request: Request) -> Rows:
    """List the corpora, vocabularies and sources of triples."""
    return Rows(with_sizes())


@operation(SourceSummary)
def get_source(request: Request, pk: int) -> Source:
    """A corpus or a vocabulary.

    `/documents/?corpus=` lists a corpus's documents.
    """
    return get_object_or_404(with_sizes(), pk=pk)


@operation(Entry, paged=True, filters=EntryFilter)
def list_entries(request: Request, pk: int) -> Rows:
    """List a vocabulary's names as it wrote them."""
    found = get_object_or_404(Source.objects.visible(), pk=pk, kind=Source.Kind.VOCABULARY)
    return Rows(VocabularyEntry.objects.filter(added_by__in=found.finished_imports()))


def import_files(
    kind: str, request: Request, name: str, files: list[Any], preview: bool, **options: Any
) -> Job:
    job = create_import(kind, name, [], request.user, **options)
    return started(previewed(job, kind) if preview else job, files)


@starts_job(role=Role.ADMIN, body=CorpusFiles)
def import_corpus(request: Request, **given: Any) -> Job:
    """Import documents into a new or existing corpus."""
    return import_files(Source.Kind.CORPUS, request, **given)


@starts_job(role=Role.ADMIN, body=VocabularyFiles)
def import_vocabulary(request: Request, **given: Any) -> Job:
    """Import names into a new or existing vocabulary."""
    return import_files(Source.Kind.VOCABULARY, request, **given)


@starts_job(role=Role.ADMIN, body=PubMedChoice)
def import_pubmed(request: Request, **given: str) -> Job:
    """Fetch the abstracts of a PubMed query, or of PMIDs, into a corpus."""
    return started(create_fetch(author=request.user, **given))


@starts_job(role=Role.CURATOR, body=Rereading)
def preview_again(request: Request, pk: int, **options: str) -> Job:
    """Read the files of your preview in another format, or by other columns."""
    return previews.read_again(request.user, get_object_or_404(Job, pk=pk), **options)


@starts_job(role=Role.CURATOR)
def confirm_import(request: Request, pk: int) -> Job:
    """Import the files of your preview."""
    return previews.confirm(request.user, get_object_or_404(Job, pk=pk))


@operation(TypeName, paged=True)
def list_types(request: Request) -> Rows:
    """List the semantic types."""
    return Rows(SemanticType.objects.select_related("broader"), ["name"])


@operation(TypeName, role=Role.CURATOR, body=TypeName)
def add_or_move_type(request: Request, name: str, broader: str | None) -> SemanticType:
    """Add a type; an admin may also move one under another."""
    return save_type(request.user, name, broader or "")
