"""Importing and exporting gold sets from the browser."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from curation.gold import label_maps
from curation.gold.exporting import create_export
from curation.gold.importing import create_import, sample
from curation.models import GoldSet
from kg.annotated import raters, reading, writing
from kg.importing.previews import previewing
from kg.views import inputs
from kg.views.jobs import start, uploads_in
from termloom.accounts.access import Request, role_required
from termloom.accounts.models import Role


@require_POST
@role_required(Role.ADMIN)
def start_import(request: Request) -> HttpResponse:
    data, uploads = request.POST, uploads_in(request)
    file_format, layout = inputs.text(data, "format"), inputs.text(data, "layout")
    if file_format not in ["", *reading.FORMATS] or layout not in ["", *raters.LAYOUTS]:
        raise Http404
    job = create_import(
        inputs.text(data, "name"),
        [],
        request.user,
        file_format=file_format,
        annotator=inputs.text(data, "annotator"),
        layout=layout,
        empty_is_unfinished="empty_is_unfinished" in data,
        as_suggestions="as_suggestions" in data,
        first_sentence=inputs.text(data, "first_sentence"),
        mapping=label_maps.parse(inputs.text(data, "map").splitlines()),
    )
    tables = {"table": file} if (file := request.FILES.get("table")) else {}
    return start(previewing(job, sample, reading.FORMATS), uploads, "", **tables)


@require_POST
@role_required(Role.CURATOR)
def start_export(request: Request, pk: int) -> HttpResponse:
    found, data = get_object_or_404(GoldSet, pk=pk), request.POST
    if (file_format := inputs.text(data, "format")) not in writing.FORMATS:
        raise Http404
    kind, _, which = inputs.text(data, "what").partition(":")
    job, download = create_export(
        request.user,
        found,
        file_format,
        annotator=which if kind == "rater" else "",
        version=inputs.numbers([which])[0] if kind == "version" else 0,
        split="split" in data,
        mapping=label_maps.parse(inputs.text(data, "map").splitlines()),
    )
    return start(job, download=download)
