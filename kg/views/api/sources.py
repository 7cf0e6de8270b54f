"""Corpora, vocabularies, importing them, and the semantic types."""

from typing import Any

import django_filters
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from kg.importing import create_import
from kg.models import Job, SemanticType, Source, VocabularyEntry
from kg.types.editing import save_type
from kg.views.api.jobs import started, starts_job
from kg.views.sources import FORMATS, with_sizes
from termloom.accounts.access import Request
from termloom.accounts.models import Role
from termloom.api import inputs
from termloom.api.operations import operation
from termloom.api.paging import Rows


class SourceSummary(serializers.ModelSerializer):
    size = serializers.IntegerField(help_text="Documents or entries.")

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


def _format(kind: str) -> serializers.ChoiceField:
    return serializers.ChoiceField(
        ["", *FORMATS[kind]], default="", source="file_format", help_text="Told from the file."
    )


class CorpusFiles(inputs.Input):
    files = inputs.files()
    name = serializers.CharField()
    format = _format(Source.Kind.CORPUS)


class VocabularyFiles(CorpusFiles):
    format = _format(Source.Kind.VOCABULARY)
    type = inputs.optional_text(source="default_type", help_text="Of terms that have none.")
    sources = inputs.optional_text(help_text="For UMLS: such as MSH, NCI.")
    term_types = inputs.optional_text(help_text="For UMLS: such as MH, PT, SY.")
    all_types = serializers.BooleanField(default=False, help_text="For UMLS: beyond BIOS's types.")


class TypeName(inputs.Input):
    name = serializers.CharField()
    broader = serializers.CharField(allow_null=True, default=None)


@operation(SourceSummary, paged=True, filters=SourceFilter)
def list_sources(request: Request) -> Rows:
    """List the corpora and vocabularies."""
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
    return Rows(VocabularyEntry.objects.filter(vocabulary=found, added_by__finished=True))


@starts_job(role=Role.ADMIN, body=CorpusFiles)
def import_corpus(request: Request, name: str, files: list[Any], **options: Any) -> Job:
    """Import documents into a new or existing corpus."""
    return started(create_import(Source.Kind.CORPUS, name, [], request.user, **options), files)


@starts_job(role=Role.ADMIN, body=VocabularyFiles)
def import_vocabulary(request: Request, name: str, files: list[Any], **options: Any) -> Job:
    """Import names into a new or existing vocabulary."""
    return started(create_import(Source.Kind.VOCABULARY, name, [], request.user, **options), files)


@operation(TypeName, paged=True)
def list_types(request: Request) -> Rows:
    """List the semantic types."""
    return Rows(SemanticType.objects.select_related("broader"), ["name"])


@operation(TypeName, role=Role.CURATOR, body=TypeName)
def add_or_move_type(request: Request, name: str, broader: str | None) -> SemanticType:
    """Add a type; an admin may also move one under another."""
    return save_type(request.user, name, broader or "")
