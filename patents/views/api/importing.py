"""Importing patents."""

from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from kg.models import Job
from kg.views.api.jobs import started, starts_job
from kg.views.api.sources import Files
from patents import importing
from patents.codes import PRESETS
from termloom.accounts.access import Request
from termloom.accounts.models import Role
from termloom.api import inputs
from termloom.api.operations import operation
from termloom.api.paging import Window


class CodeChoice(inputs.Input):
    preset = serializers.ChoiceField(["", *PRESETS], default="")
    keep = inputs.optional_text(help_text="IPC codes such as A61, C12N, besides the preset's.")
    exclude = inputs.optional_text(help_text="A patent with one of these is left out first.")


class PatentFiles(Files, CodeChoice):
    pass


class CodePreset(serializers.Serializer):
    name = serializers.CharField()
    keep = serializers.CharField()
    exclude = serializers.CharField()


@starts_job(role=Role.ADMIN, body=PatentFiles)
def import_patents(
    request: Request, name: str, files: list[Any], preview: bool, **codes: str
) -> Job:
    """Import patents into a new or existing corpus.

    A preview's result also counts the codes of all the files, before and after the filter.
    """
    job = importing.create_import(name, [], request.user, **codes)
    return started(importing.previewed(job) if preview else job, files)


@starts_job(role=Role.ADMIN, body=CodeChoice)
def filter_patents(request: Request, pk: int, **codes: str) -> Job:
    """Preview your patents again with another filter."""
    return importing.filter_again(request.user, get_object_or_404(Job, pk=pk), **codes)


@operation(CodePreset, paged=True)
def list_code_presets(request: Request) -> Window:
    """List the ready IPC filters."""
    return Window.over([{"name": name} | lists for name, lists in PRESETS.items()])
