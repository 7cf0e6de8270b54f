"""A failure as a program, a script on a page and a person each need it."""

import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from kg.faults import fault_of


def is_from_script(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers or request.content_type == "application/json"


def failure(request: HttpRequest, code: str, detail: str, status: int) -> HttpResponse:
    """Needs no database."""
    if request.path.startswith("/api/"):
        return JsonResponse({"code": code, "detail": detail}, status=status)
    if is_from_script(request):
        return HttpResponse(detail, status=status, content_type="text/plain; charset=utf-8")
    return HttpResponse(render_to_string("error.html", {"message": detail}), status=status)


def server_error(request: HttpRequest) -> HttpResponse:
    if fault := fault_of(sys.exception()):
        advice = _("What was saved before is safe. Try again when it is mended.")
        return failure(request, "unavailable", f"{_(fault)} {advice}", 503)
    return failure(request, "error", _("Termloom failed. The server's log says why."), 500)
