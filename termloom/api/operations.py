"""An operation is a function. Its decorator says who may call it, what it takes and what it gives,
and both the checks and the OpenAPI document follow from that.
"""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpResponseBase
from django.urls import URLPattern, path
from django.utils.cache import add_never_cache_headers
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import parsers, serializers
from rest_framework.response import Response
from rest_framework.views import APIView

from kg.errors import UserError
from termloom.accounts.access import require
from termloom.accounts.models import Role, Token
from termloom.api import errors, inputs, paging
from termloom.api.filters import parameters_of

Shape = type[serializers.Serializer]

FILE = {(200, "*/*"): OpenApiTypes.BINARY}
PRUNED = {410: OpenApiResponse(errors.Problem, "It has been pruned.")}
FAILURES = {
    400: "A parameter or the body is not valid.",
    401: "No token, or one that does not work.",
    403: "The role, the token's scope or blindness forbids it.",
    404: "There is no such thing.",
    422: "Termloom refuses; `detail` says why.",
}


@dataclass
class Operation:
    function: Callable[..., Any]
    gives: Shape | None = None
    role: Role = Role.VIEWER
    body: Shape | None = None
    query: Shape | None = None
    filters: Any = None
    paged: bool = False
    status: int = 200
    reads_only: bool = False  # a POST that a read-only token may send
    responses: Any = None  # for the document, where the function makes its own response

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def takes_files(self) -> bool:
        fields = self.body().fields.values() if self.body else ()
        return any(isinstance(getattr(f, "child", f), serializers.FileField) for f in fields)

    def scope(self, method: str) -> Token.Scope:
        return (
            Token.Scope.READ if self.reads_only or method in ("GET", "HEAD") else Token.Scope.WRITE
        )

    def perform(self, request: Any, arguments: dict[str, Any]) -> HttpResponseBase:
        request._request.operation = self.name  # For the audit log.
        require(request.user, self.role)
        if request.auth and not request.auth.allows(self.scope(request.method)):
            raise PermissionDenied(f"This token is {request.auth.get_scope_display()}.")
        own = [*(self.query().fields if self.query else ())]
        others = [*(self.filters.base_filters if self.filters else ())]
        others += ["cursor", "limit"] * self.paged
        inputs.refuse_unknown(request.query_params, own + others)
        asked = request.query_params.copy()
        for name in others:
            asked.pop(name, None)
        for shape, data in ((self.query, asked), (self.body, request.data)):
            if shape:
                arguments |= inputs.validated(shape, data)
        result = self.function(request, **arguments)
        if isinstance(result, HttpResponseBase):
            return result
        if self.gives is None:
            return Response(status=204)
        if self.filters:
            chosen = self.filters(request.query_params, result.queryset, request=request)
            errors.check(chosen.form)
            result.queryset = chosen.qs
        if self.paged:
            return Response(_page_of(self.gives)(paging.page(request, result)).data)
        return Response(self.gives(result).data, status=self.status)

    def documented(self) -> Callable[[Any], Any]:
        summary, _, more = (inspect.getdoc(self.function) or "").partition("\n\n")
        gives = _page_of(self.gives) if self.gives and self.paged else self.gives
        own = {self.status: gives} if gives else {} if self.responses else {204: None}
        failures = {code: OpenApiResponse(errors.Problem, why) for code, why in FAILURES.items()}
        parameters: list[Any] = [self.query] if self.query else []
        parameters += parameters_of(self.filters) if self.filters else []
        media_type = "multipart/form-data" if self.takes_files else "application/json"
        return extend_schema(
            operation_id=self.name,
            summary=summary.removesuffix("."),
            description=f"{more}\n\nLowest role: {self.role}.".strip(),
            parameters=parameters + [paging.Paging] * self.paged,
            request={media_type: self.body} if self.body else None,
            responses=own | failures | (self.responses or {}),
            extensions={"x-role": str(self.role)},
        )


def operation(gives: Shape | None = None, **options: Any) -> Callable[[Any], Operation]:
    """The function gets the request, then its path's, query's and body's values by name.

    A paged one returns `Rows` or a `Window`; `options` are the fields of `Operation`.
    """
    return lambda function: Operation(function, gives, **options)


@cache
def _page_of(row: Shape) -> Shape:
    fields = {"next": serializers.URLField(allow_null=True), "results": row(many=True)}
    return type(f"{row.__name__}Page", (serializers.Serializer,), fields)


class View(APIView):
    def perform_content_negotiation(self, request: Any, force: bool = False) -> Any:
        """Whatever is asked for, a download is a file and all else is JSON."""
        return super().perform_content_negotiation(request, force=True)

    def finalize_response(self, request: Any, response: Any, *more: Any, **named: Any) -> Any:
        add_never_cache_headers(response)
        return super().finalize_response(request, response, *more, **named)


def route(pattern: str, **operations: Operation) -> URLPattern:
    """`operations` are by HTTP method. The route is named after the first."""

    def handler_of(each: Operation) -> Any:
        def handler(self: View, request: Any, **arguments: Any) -> HttpResponseBase:
            return each.perform(request, arguments)

        return each.documented()(handler)

    uploads = any(each.takes_files for each in operations.values())
    attributes = {method: handler_of(each) for method, each in operations.items()} | {
        "parser_classes": [parsers.MultiPartParser if uploads else inputs.JSONParser],
        "operations": operations,
    }
    name = next(iter(operations.values())).name
    view: Any = type(name, (View,), attributes)
    return path(pattern, view.as_view(), name=name)


def each_of(items: Iterable[Any], perform: Callable[..., dict[str, Any]]) -> dict[str, Any]:
    """A bulk call's results. An item that is refused does not stop the others."""
    results = []
    for item in items:
        try:
            results.append({"ok": True, "problem": None} | perform(*item))
        except (UserError, PermissionDenied) as error:
            results.append({"ok": False, "problem": errors.problem_of(error)})
    return {"refused": sum(not result["ok"] for result in results), "results": results}
