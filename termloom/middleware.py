"""Failures as a page and an htmx request each need them."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme

from kg.errors import UserError


def _plain(message: str, status: int) -> HttpResponse:
    return HttpResponse(message, status=status, content_type="text/plain; charset=utf-8")


def _from_script(request: HttpRequest) -> bool:
    return bool(getattr(request, "htmx", False)) or request.content_type == "application/json"


class SignInMiddleware(LoginRequiredMiddleware):
    """htmx would follow a redirect and take the sign-in page for a successful save."""

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        if _from_script(request):
            return _plain("You are signed out. Reload the page and sign in again.", 401)
        return super().handle_no_permission(request, view_func)


class UserErrorMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, UserError):
            return None
        if _from_script(request):
            return _plain(str(error), 409)
        origin = request.headers.get("Referer", "")
        if request.method == "POST" and url_has_allowed_host_and_scheme(origin, request.get_host()):
            messages.error(request, str(error))
            return redirect(origin)
        return render(request, "error.html", {"message": error}, status=400)
