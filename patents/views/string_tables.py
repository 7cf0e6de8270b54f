"""Comparing a corpus's network with a table from STRING."""

import tempfile
from pathlib import Path

from django.core.files.storage import FileSystemStorage
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from kg.views import inputs
from kg.views.jobs import uploads_in
from patents.analysis import exporting, string_tables
from patents.models import Analysis, StringTable
from patents.views.shared import Context, analysis_page, as_csv, network_choice
from termloom.accounts.access import Request, role_required
from termloom.accounts.models import Role, User


@analysis_page("string")
def comparison(request: Request, analysis: Analysis) -> Context | HttpResponse:
    tables = list(StringTable.objects.defer("links"))
    if not tables:
        return {"here": "string"}
    table = get_object_or_404(StringTable, pk=inputs.number(request.GET, "table") or tables[0].pk)
    types, threshold = network_choice(request, analysis)
    gene, threshold = inputs.text(request.GET, "gene"), threshold or 1
    found = string_tables.compare(analysis, table, types, threshold, gene)
    if "csv" in request.GET:
        return as_csv("string-comparison", exporting.comparison_table(found))
    chosen = {"table": table, "types": types, "threshold": threshold, "genes": sorted(found.genes)}
    return chosen | {"here": "string", "tables": tables, "comparison": found}


def stored(user: User, file: UploadedFile) -> StringTable:
    with tempfile.TemporaryDirectory() as folder:
        name = FileSystemStorage(folder).save(file.name, file)
        return string_tables.add_table(user, Path(folder, name))


@require_POST
@role_required(Role.CURATOR)
def upload(request: Request, pk: int) -> HttpResponse:
    stored(request.user, uploads_in(request)[0])
    return redirect("analysis_string", pk)


@require_POST
@role_required(Role.CURATOR)
def delete(request: Request, pk: int, table: int) -> HttpResponse:
    string_tables.delete_table(request.user, get_object_or_404(StringTable, pk=table))
    return redirect("analysis_string", pk)
