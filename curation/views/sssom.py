"""Importing SSSOM mappings, and withdrawing an import."""

from django.db.models import Exists, OuterRef
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from curation.models import ImportedMapping
from curation.sssom import importing
from kg.errors import UserError
from kg.graph import store
from kg.importing.previews import previewing
from kg.models import Job
from kg.views import inputs
from kg.views.jobs import start, uploads_in
from termloom.accounts.access import Request, role_required
from termloom.accounts.models import Role

RECENT_JOBS = 50


@role_required(Role.CURATOR)
def sssom(request: Request) -> HttpResponse:
    if request.method == "POST":
        uploads, mode = uploads_in(request), inputs.text(request.POST, "mode")
        try:
            least = float(inputs.text(request.POST, "min_confidence") or 0)
        except ValueError as error:
            raise UserError(_("The least confidence is a number from 0 to 1.")) from error
        job = importing.create_sssom_import(request.user, [], mode, least)
        return start(previewing(job, importing.sample, role=Role.CURATOR), uploads)
    in_force = Exists(ImportedMapping.objects.filter(job=OuterRef("pk")))
    imports = Job.objects.filter(kind=importing.KIND).annotate(in_force=in_force)
    context = {
        "imports": imports.select_related("author").order_by("-pk")[:RECENT_JOBS],
        "has_graph": bool(store.live_version_id()),
    }
    return render(request, "curation/sssom.html", context)


@require_POST
def withdraw(request: Request, pk: int) -> HttpResponse:
    imported = get_object_or_404(Job, pk=pk, kind=importing.KIND)
    return start(importing.create_withdrawal(request.user, imported))
