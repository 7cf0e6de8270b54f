"""Failures as a page and an htmx request each need them."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

from kg.errors import UserError
from termloom.failures import failure, is_from_script


class SignInMiddleware(LoginRequiredMiddleware):
    """htmx would follow a redirect and take the sign-in page for a successful save."""

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        if is_from_script(request):
            detail = _("You are signed out. Reload and sign in again.")
            return failure(request, "signed_out", detail, 401)
        return super().handle_no_permission(request, view_func)


class UserErrorMiddleware(MiddlewareMixin):
    def process_exception(self, request: Any, error: Exception) -> HttpResponse | None:
        if not isinstance(error, UserError):
            return None
        request.is_refused = True
        if is_from_script(request):
            return failure(request, "refused", str(error), 409)
        origin = request.headers.get("Referer", "")
        if request.method == "POST" and url_has_allowed_host_and_scheme(origin, request.get_host()):
            messages.error(request, str(error))
            return redirect(origin)
        return render(request, "error.html", {"message": error}, status=400)
