"""Review in a spreadsheet."""

from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from curation.kinds import KINDS
from curation.models import FilledSheet
from curation.scope import Scope
from curation.sheets import applying, reading, writing
from curation.sheets.layout import MAX_ROWS
from curation.views.api.scopes import Scoped
from kg.models import Job
from kg.views.api.jobs import started, starts_job
from termloom.accounts.access import Request
from termloom.accounts.models import Role
from termloom.api import inputs
from termloom.api.operations import operation


class SheetExport(Scoped):
    queue = serializers.ChoiceField(["", *KINDS], default="", help_text="Empty for concepts.")
    count = inputs.number(1, MAX_ROWS, default=200)


class SheetUpload(inputs.Input):
    files = inputs.files()
    reviewer = serializers.CharField(help_text="Who filled it in.")


class SheetRow(serializers.Serializer):
    number = serializers.IntegerField()
    about = serializers.CharField()
    decisions = inputs.texts()
    state = serializers.ChoiceField(applying.STATES)
    problem = serializers.CharField()
    key = serializers.CharField(help_text="To apply a changed row all the same.")


class SheetPreview(serializers.Serializer):
    id = serializers.IntegerField()
    rows = SheetRow(many=True)


class SheetChoice(inputs.Input):
    despite = inputs.texts(default=list, help_text="Keys of changed rows to apply too.")


@starts_job(role=Role.CURATOR, body=SheetExport)
def export_sheet(request: Request, queue: str, count: int, scope: Scope) -> Job:
    """Export concepts or a queue's questions as xlsx."""
    job = writing.create_sheet(request.user, queue, count, scope)
    return started(job, download=writing.DOWNLOAD_NAME)


@operation(SheetPreview, role=Role.CURATOR, body=SheetUpload, status=201)
def upload_sheet(request: Request, files: list[Any], reviewer: str) -> dict[str, Any]:
    """Upload a filled sheet and preview it. Nothing is decided yet."""
    sheet = reading.read_sheet(request.user, files[0], files[0].name, reviewer)
    return {"id": sheet.pk, "rows": applying.preview(request.user, sheet)}


@operation(SheetPreview, role=Role.CURATOR)
def get_sheet(request: Request, pk: int) -> dict[str, Any]:
    """What a sheet of yours would decide now."""
    return {"id": pk, "rows": applying.preview(request.user, get_object_or_404(FilledSheet, pk=pk))}


@starts_job(role=Role.CURATOR, body=SheetChoice)
def apply_sheet(request: Request, pk: int, despite: list[str]) -> Job:
    """Make the decisions of a sheet's ready rows."""
    sheet = get_object_or_404(FilledSheet, pk=pk)
    return started(applying.create_applying(request.user, sheet, despite))
