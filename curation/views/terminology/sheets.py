"""Review in a spreadsheet: exporting one, uploading it, its preview, and applying it."""

from collections import Counter

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from curation.kinds import open_counts
from curation.models import FilledSheet
from curation.sheets import applying, reading, writing
from curation.sheets.layout import MAX_ROWS
from curation.views.scopes import scope_in
from kg.graph import store
from kg.views import inputs
from kg.views.jobs import start, uploads_in
from termloom.accounts.access import Request, role_required
from termloom.accounts.models import Role

RECENT_SHEETS = 10


@role_required(Role.CURATOR)
def sheets(request: Request) -> HttpResponse:
    if request.method == "POST":
        upload, reviewer = uploads_in(request)[0], inputs.text(request.POST, "reviewer")
        return redirect(reading.read_sheet(request.user, upload, str(upload.name), reviewer))
    own = FilledSheet.objects.filter(author=request.user).defer("rows").order_by("-pk")
    context = {
        "queues": open_counts(store.live_version_id()),
        "sheets": own[:RECENT_SHEETS],
        "most": MAX_ROWS,
    }
    return render(request, "terminology/sheets.html", context)


@require_POST
@role_required(Role.CURATOR)
def export(request: Request) -> HttpResponse:
    name, count = inputs.text(request.POST, "queue"), inputs.number(request.POST, "count")
    job = writing.create_sheet(request.user, name, count, scope_in(request.POST))
    return start(job, download=writing.DOWNLOAD_NAME)


@role_required(Role.CURATOR)
def sheet(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(FilledSheet, pk=pk)
    if request.method == "POST":
        despite = [key for key in request.POST.getlist("despite") if "\x00" not in key]
        return start(applying.create_applying(request.user, found, despite))
    lines = applying.preview(request.user, found)
    counts = Counter(line.state for line in lines)
    context = {
        "sheet": found,
        "lines": sorted(lines, key=lambda line: line.state in (applying.READY, applying.RECORDED)),
        "counts": sorted(counts.items()),
        "can_apply": counts[applying.READY] + counts[applying.CHANGED],
    }
    return render(request, "terminology/sheet.html", context)
