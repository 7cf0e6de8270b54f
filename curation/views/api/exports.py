"""The graph and the feedback as files, and SSSOM mappings coming in."""

from typing import Any

from django.db.models import Exists, OuterRef
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from curation import feedback, graph_export
from curation.models import ImportedMapping
from curation.scope import Scope
from curation.sssom import importing
from curation.views.api.scopes import Scoped
from kg.models import Job
from kg.views.api.jobs import JobState, started, starts_job
from termloom.accounts.access import Request
from termloom.accounts.models import Role
from termloom.api import inputs
from termloom.api.operations import operation
from termloom.api.paging import Rows

FORMATS = [(name, f"{f.title}, for {f.purpose}") for name, f in graph_export.FORMATS.items()]


class GraphExport(Scoped):
    format = serializers.ChoiceField(FORMATS, default="tsv", source="file_format")


class MappingFiles(inputs.Input):
    files = inputs.files()
    mode = serializers.ChoiceField(ImportedMapping.Mode.choices, default="review")
    min_confidence = serializers.FloatField(min_value=0, max_value=1, default=0)


class MappingImport(JobState):
    in_force = serializers.BooleanField(help_text="Some of its rows are not withdrawn.")

    class Meta(JobState.Meta):
        fields = [*JobState.Meta.fields, "in_force"]


@starts_job(body=GraphExport)
def export_graph(request: Request, file_format: str, scope: Scope) -> Job:
    """Export the live graph."""
    job = graph_export.create_graph_export(file_format, request.user, scope)
    return started(job, download=graph_export.download_name(file_format))


@starts_job(role=Role.CURATOR, body=Scoped)
def export_feedback(request: Request, scope: Scope) -> Job:
    """Export the decisions and the frozen gold as training data and SSSOM, with a data card."""
    job = feedback.create_feedback_export(request.user, scope)
    return started(job, download=feedback.DOWNLOAD_NAME)


@operation(MappingImport, role=Role.CURATOR, paged=True)
def list_sssom_imports(request: Request) -> Rows:
    """List the imports of SSSOM mappings, newest first."""
    in_force = Exists(ImportedMapping.objects.filter(job=OuterRef("pk")))
    found = Job.objects.filter(kind=importing.KIND).annotate(in_force=in_force)
    return Rows(found.select_related("author"), ["-pk"])


@starts_job(role=Role.CURATOR, body=MappingFiles)
def import_sssom(request: Request, files: list[Any], **options: Any) -> Job:
    """Import SSSOM mappings, as pairs to review or as your decisions."""
    return started(importing.create_sssom_import(request.user, [], **options), files)


@starts_job(role=Role.CURATOR)
def withdraw_sssom(request: Request, pk: int) -> Job:
    """Undo an SSSOM import of yours, by its job's id; an admin may undo anyone's."""
    imported = get_object_or_404(Job, pk=pk, kind=importing.KIND)
    return started(importing.create_withdrawal(request.user, imported))
