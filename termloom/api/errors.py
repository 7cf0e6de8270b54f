"""Every failure under /api/ as one shape of JSON."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import PermissionDenied
from django.forms import BaseForm
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views import defaults
from rest_framework import exceptions, serializers, status
from rest_framework.response import Response
from rest_framework.views import exception_handler

from kg.errors import UserError


class Problem(serializers.Serializer):
    code = serializers.CharField(help_text="Such as invalid, refused, permission_denied.")
    detail = serializers.CharField(help_text="What went wrong, for a person to read.")
    errors = serializers.DictField(  # type: ignore[assignment]
        child=serializers.CharField(), required=False, help_text="By field, if the code is invalid."
    )


class Refused(exceptions.APIException):
    """The request is well formed, and Termloom's rules do not allow it."""

    status_code = status.HTTP_422_UNPROCESSABLE_ENTITY
    default_code = "refused"


class Gone(exceptions.APIException):
    status_code = status.HTTP_410_GONE
    default_code = "gone"


def _by_field(detail: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    if isinstance(detail, list) and detail and isinstance(detail[0], str):
        yield ".".join(path) or "body", " ".join(detail)
        return
    for name, inner in detail.items() if isinstance(detail, dict) else enumerate(detail):
        own = path if name in ("non_field_errors", "__all__") else (*path, str(name))
        yield from _by_field([inner] if isinstance(inner, str) else inner, own)


def _translated(error: Exception) -> Exception:
    if isinstance(error, UserError):
        return Refused(str(error))
    if isinstance(error, PermissionDenied):
        return exceptions.PermissionDenied(*error.args)
    return exceptions.NotFound(*error.args) if isinstance(error, Http404) else error


def problem_of(error: Exception) -> dict[str, Any]:
    known: Any = _translated(error)
    if isinstance(known, exceptions.ValidationError):
        errors = dict(_by_field(known.detail))
        detail = " ".join(f"{name}: {message}" for name, message in errors.items())
        return {"code": "invalid", "detail": detail, "errors": errors}
    return {"code": known.default_code, "detail": str(known.detail)}


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    if response := exception_handler(_translated(error), context):
        response.data = problem_of(error)
    return response


def check(form: BaseForm, **names: str) -> None:
    """Holds a request to the rules of a page's form. `names` renames the form's fields."""
    if not form.is_valid():
        found = {names.get(name, name): list(map(str, own)) for name, own in form.errors.items()}
        raise exceptions.ValidationError(found)


def _outside_views(
    request: HttpRequest, code: str, detail: str, status: int
) -> JsonResponse | None:
    if request.path.startswith("/api/"):
        return JsonResponse({"code": code, "detail": detail}, status=status)
    return None


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = "The request is too large or malformed, or names a host other than TERMLOOM_URL's."
    return _outside_views(request, "invalid", detail, 400) or defaults.bad_request(
        request, exception
    )


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = "There is no such route. /api/v1/docs/ lists them."
    return _outside_views(request, "not_found", detail, 404) or defaults.page_not_found(
        request, exception
    )
