"""The OpenAPI document, and the page that shows it."""

from functools import cache
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator

from termloom.content_policy import with_inline_styles


def without_secrets(endpoints: list[Any]) -> list[Any]:
    """The routes that have a token in their address repeat others."""
    return [endpoint for endpoint in endpoints if "{secret}" not in endpoint[0]]


@cache
def document() -> dict[str, Any]:
    return SchemaGenerator().get_schema(request=None, public=True)


@login_not_required
@require_safe
def openapi(request: HttpRequest) -> HttpResponse:
    """It says nothing about the installation's data, so tools may fetch it without a token."""
    return JsonResponse(document())


@with_inline_styles
def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "api/docs.html")
