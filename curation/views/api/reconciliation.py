"""The Reconciliation Service API, version 0.2, which OpenRefine speaks.

Any site's scripts may call it, as the specification demands. So it takes tokens and never cookies.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from importlib.metadata import version as version_of
from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern, path, reverse
from django.utils.decorators import method_decorator
from django.views.decorators.clickjacking import xframe_options_exempt
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import parsers, serializers
from rest_framework.response import Response

from curation import is_a
from kg import database
from kg.graph import ledger, lookup, reconciling, search, store
from kg.graph.members import Member, prominence
from kg.models import ConceptState, SemanticType
from termloom.accounts.links import site_of
from termloom.api import errors, inputs
from termloom.api.operations import FAILURES, View
from termloom.content_policy import framed_anywhere

# A name that no term has costs a search, so clients are asked for less than they may send.
BATCH_SIZE, MAX_QUERIES = 20, 100
MAX_CANDIDATES = 50
MAX_EXTENDED = 1000
SUGGESTIONS = 20
PREVIEW_TERMS = 12
ANY_TYPE = {"id": "concept", "name": "Any concept"}
PROPERTIES = {
    "code": "Vocabulary id",
    "id": "Concept id",
    "name": "Preferred term",
    "terms": "Terms",
    "types": "Semantic types",
    "mentions": "Number of mentions",
    "broader": "Broader concepts",
}
CORS = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Methods": "GET, POST",
    "Access-Control-Allow-Headers": "Authorization, Content-Type",
}
MOST_SKIPPED = 500


class _OneOrMore(serializers.ListField):
    def to_internal_value(self, data: Any) -> Any:
        values = data if isinstance(data, list) else [data]
        # A value that was itself reconciled comes as an entity.
        return super().to_internal_value(
            [v.get("id") if isinstance(v, dict) else v for v in values]
        )


class _Constraint(serializers.Serializer):
    pid = serializers.ChoiceField(["code"], error_messages={"invalid_choice": "Only code narrows."})
    v = _OneOrMore(child=serializers.CharField(allow_blank=True), max_length=MAX_CANDIDATES)


class _Query(serializers.Serializer):
    query = inputs.optional_text()
    type = _OneOrMore(child=serializers.CharField(allow_blank=True), default=list)
    type_strict = serializers.ChoiceField(["any", "should", "all"], default="any")
    limit = inputs.number(default=5)
    properties = serializers.ListField(child=_Constraint(), default=list, max_length=10)


class _Batch(serializers.Serializer):
    queries = serializers.DictField(child=_Query())


class _Property(serializers.Serializer):
    id = serializers.ChoiceField(list(PROPERTIES))


class _Extension(serializers.Serializer):
    ids = inputs.texts(max_length=MAX_EXTENDED)
    properties = serializers.ListField(child=_Property(), max_length=len(PROPERTIES))


class ServiceCall(serializers.Serializer):
    queries = serializers.CharField(required=False, help_text='{"q0": {"query": "gout"}}')
    extend = serializers.CharField(
        required=False, help_text='{"ids": ["TL:0000001"], "properties": [{"id": "terms"}]}'
    )


class Prefix(serializers.Serializer):
    prefix = inputs.optional_text()
    cursor = inputs.number(0, MOST_SKIPPED, default=0)


class Proposal(serializers.Serializer):
    type = inputs.optional_text()
    limit = inputs.number(default=len(PROPERTIES))


class Previewed(serializers.Serializer):
    id = serializers.CharField()


def _named(names: Sequence[str]) -> list[dict[str, str]]:
    return [{"id": name, "name": name} for name in names]


def _entity(state: ConceptState) -> dict[str, str]:
    return {"id": ledger.curie(state.concept_id), "name": state.preferred.text}


def _description(state: ConceptState) -> str:
    return "; ".join(state.finer_types or state.types)


def _manifest(request: Any) -> dict[str, Any]:
    site = site_of(request)
    here = site + request.path.rstrip("/")
    manifest = {
        "versions": ["0.2"],
        "name": "Termloom",
        "serviceVersion": version_of("termloom"),
        "identifierSpace": site + reverse("concepts"),
        "schemaSpace": "http://www.w3.org/2004/02/skos/core#Concept",
        "documentation": site + reverse("api_docs"),
        "defaultTypes": [ANY_TYPE],
        "batchSize": BATCH_SIZE,
        "view": {"url": site + reverse("concepts") + "{{id}}/"},
        "preview": {"url": here + "/preview/?id={{id}}", "width": 400, "height": 160},
        "suggest": {
            kind: {"service_url": here, "service_path": f"/suggest/{kind}/"}
            for kind in ("entity", "type", "property")
        },
        "extend": {"propose_properties": {"service_url": here, "service_path": "/properties/"}},
    }
    scheme = {"type": "apiKey", "name": "Authorization", "in": "header"}
    return (
        manifest
        if "secret" in request.resolver_match.kwargs
        else manifest | {"authentication": scheme}
    )


def _results(version: int, batch: Any) -> dict[str, Any]:
    given = inputs.validated(_Batch, {"queries": batch})["queries"]
    if len(given) > MAX_QUERIES:
        raise serializers.ValidationError({"queries": [f"Send at most {MAX_QUERIES} at a time."]})
    queries = [
        reconciling.Query(
            each["query"],
            min(each["limit"], MAX_CANDIDATES),
            set(each["type"]) - {"", ANY_TYPE["id"]},
            each["type_strict"] == "all",
            [code for constraint in each["properties"] for code in constraint["v"] if code],
        )
        for each in given.values()
    ]

    def candidate(state: ConceptState, score: float, is_match: bool) -> dict[str, Any]:
        types = _named([*state.types, *state.finer_types])
        about = {"description": _description(state), "type": types}
        return _entity(state) | about | {"score": score, "match": is_match}

    return {
        name: {"result": [candidate(*each) for each in found]}
        for name, found in zip(given, reconciling.reconcile(version, queries), strict=True)
    }


def _terms_of(version: int, concepts: Sequence[int]) -> dict[int | None, list[Member]]:
    found = defaultdict(list)
    for member in sorted(store.load_members(version, concepts=concepts).values(), key=prominence):
        found[member.concept].append(member)
    return found


def _codes(members: Sequence[Member]) -> list[str]:
    return sorted({code for member in members for _, code in member.codes})


def _extended(version: int, asked: Any) -> dict[str, Any]:
    given = inputs.validated(_Extension, asked)
    wanted, states = (
        [each["id"] for each in given["properties"]],
        lookup.by_id(version, given["ids"]),
    )
    members = _terms_of(version, [state.concept_id for state in states.values()])
    concepts = [state.concept_id for state in states.values()]
    relations = is_a.links(version, concepts) if "broader" in wanted else []
    parents = lookup.states_of(version, {parent for _, parent in relations})

    def values(state: ConceptState) -> dict[str, list[Any]]:
        own = members[state.concept_id]
        strings = {
            "code": _codes(own),
            "id": [ledger.curie(state.concept_id)],
            "name": [state.preferred.text],
            "terms": [member.text for member in own],
            "types": [*state.types, *state.finer_types],
        }
        return {name: [{"str": text} for text in texts] for name, texts in strings.items()} | {
            "mentions": [{"int": state.mention_count}],
            "broader": [_entity(parents[b]) for a, b in relations if a == state.concept_id],
        }

    rows = {text: values(states[text]) if text in states else {} for text in given["ids"]}
    return {
        "meta": [{"id": name, "name": PROPERTIES[name]} for name in wanted],
        "rows": {text: {name: row.get(name, []) for name in wanted} for text, row in rows.items()},
    }


def _documented(name: str, gives: Any = OpenApiTypes.OBJECT, **options: Any) -> Any:
    failures = {code: OpenApiResponse(errors.Problem, FAILURES[code]) for code in (400, 401, 404)}
    success = gives if isinstance(gives, dict) else {200: gives}
    return extend_schema(operation_id=name, responses=success | failures, **options)


class _Service(View):
    parser_classes = [parsers.FormParser, parsers.MultiPartParser]

    def check_permissions(self, request: Any) -> None:
        if request.method != "OPTIONS":  # A browser asks first, and without the token.
            super().check_permissions(request)

    def options(self, request: Any, *more: Any, **named: Any) -> Response:
        return Response(status=204)

    @property
    def default_response_headers(self) -> dict[str, str]:
        return super().default_response_headers | CORS


class Endpoint(_Service):
    def check_permissions(self, request: Any) -> None:
        # The manifest says how to authenticate, and holds nothing of the graph.
        if request.method != "GET" or {"queries", "extend"} & request.query_params.keys():
            super().check_permissions(request)

    def _answer(self, request: Any, data: Any) -> Response:
        given = inputs.validated(ServiceCall, data)
        with database.snapshot():
            for name, respond in (("queries", _results), ("extend", _extended)):
                if name in given:
                    asked = inputs.parse_json(given[name])
                    return Response(respond(store.live_version_id() or 0, asked))
        return Response(_manifest(request))

    @_documented(
        "get_manifest", summary="The service's manifest, or as POST", parameters=[ServiceCall]
    )
    def get(self, request: Any, **secret: str) -> Response:
        return self._answer(request, request.query_params)

    @_documented(
        "reconcile",
        summary="Match names to concepts, or fetch concepts' properties",
        request={"application/x-www-form-urlencoded": ServiceCall},
    )
    def post(self, request: Any, **secret: str) -> Response:
        return self._answer(request, request.data)


def _suggest_entities(prefix: str, limit: int) -> list[dict[str, Any]]:
    hits = search.search(store.live_version_id() or 0, prefix, limit)
    return [
        _entity(state)
        | {"description": matched or _description(state), "notable": _named(state.types)}
        for state, matched in hits
    ]


def _suggest_types(prefix: str, limit: int) -> list[dict[str, Any]]:
    found = SemanticType.objects.filter(name__icontains=prefix).values_list("name", flat=True)
    return _named(list(found[:limit]))


def _suggest_properties(prefix: str, limit: int) -> list[dict[str, Any]]:
    found = [
        (pid, name) for pid, name in PROPERTIES.items() if prefix.lower() in f"{pid} {name.lower()}"
    ]
    return [{"id": pid, "name": name} for pid, name in found[:limit]]


def _suggester(kind: str, find: Callable[[str, int], list[dict[str, Any]]]) -> Any:
    class Suggester(_Service):
        @_documented(f"suggest_{kind}", summary=f"Complete {kind} names", parameters=[Prefix])
        def get(self, request: Any, **secret: str) -> Response:
            given = inputs.validated(Prefix, request.query_params)
            found = find(given["prefix"], given["cursor"] + SUGGESTIONS)
            return Response({"result": found[given["cursor"] :]})

    return Suggester


class Properties(_Service):
    @_documented("propose_properties", summary="What can be fetched", parameters=[Proposal])
    def get(self, request: Any, **secret: str) -> Response:
        given = inputs.validated(Proposal, request.query_params)
        return Response(given | {"properties": _suggest_properties("", given["limit"])})


class Preview(_Service):
    @_documented(
        "preview",
        {(200, "text/html"): OpenApiTypes.STR},
        summary="A concept in brief, for a frame",
        parameters=[Previewed],
    )
    @method_decorator([xframe_options_exempt, framed_anywhere])
    def get(self, request: Any, **secret: str) -> HttpResponse:
        curie = inputs.validated(Previewed, request.query_params)["id"]
        with database.snapshot():
            version = store.live_version_id() or 0
            if (state := lookup.by_id(version, [curie]).get(curie)) is None:
                raise Http404("There is no such concept.")
            members = _terms_of(version, [state.concept_id])[state.concept_id]
        context = {"state": state, "members": members[:PREVIEW_TERMS], "codes": _codes(members)}
        return render(request, "api/preview.html", context)


def routes(authentication: type) -> list[URLPattern]:
    views = [
        ("", Endpoint, "reconcile"),
        ("suggest/entity/", _suggester("entity", _suggest_entities), "suggest_entity"),
        ("suggest/type/", _suggester("type", _suggest_types), "suggest_type"),
        ("suggest/property/", _suggester("property", _suggest_properties), "suggest_property"),
        ("properties/", Properties, "propose_properties"),
        ("preview/", Preview, "preview"),
    ]
    return [
        path(pattern, view.as_view(authentication_classes=[authentication]), name=name)
        for pattern, view, name in views
    ]
