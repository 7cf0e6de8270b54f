"""Paging, filters, lookup, errors, and the cost of a request."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema

from curation.synonyms import edits
from kg.models import SemanticType
from termloom.api.schema import document
from tests import graphs
from tests.api.calls import Caller, operations
from tests.api.world import CONCEPTS, TEXTS, curie
from tests.marked_graphs import DRUG


def names(rows):
    return [row["name"] for row in rows]


def cost(caller, name, *ids, **data):
    with CaptureQueriesContext(connection) as queries:
        caller(name, *ids, **data)
    return len(queries)


def test_the_document_is_valid_openapi_and_complete():
    validate_schema(document())
    assert not GENERATOR_STATS
    assert all(described["summary"] for *_, described in operations().values())


def test_pages_of_any_size_give_the_same_rows(world, examples):
    """And a page of many rows takes no more queries than a page of one."""
    api, walked = Caller(world.admin), 0
    api("get_me")
    for name in operations():
        if name.startswith("list_"):
            _, ids, query = examples[name]
            whole = api(name, *ids, **query)
            assert whole["next"] is None
            assert whole["results"] == api.rows(name, *ids, limit=2, **query)
            assert cost(api, name, *ids, **query) == cost(api, name, *ids, limit=1, **query), name
            walked += len(whole["results"]) > 2
    assert walked >= 10


def test_a_cursor_passes_ties_and_rows_that_vanish(api, world):
    expected = names(api.rows("list_concepts", order="mentions"))
    assert names(api.rows("list_concepts", order="mentions", limit=1)) == expected
    first = api("list_concepts", order="mentions", limit=3)
    edits.reject(world.curator, graphs.concept("heparin"), [graphs.term("heparin")])
    rest = names(api.client.get(first["next"] + "&limit=100").json()["results"])
    assert "heparin" in expected[:3] and [n for n in rest if n != "heparinic acid"] == expected[3:]


def test_a_cursor_belongs_to_its_list_and_its_order(api):
    cursor = api("list_concepts", limit=1)["next"].partition("?")[2]
    for other in (f"terms/?{cursor}", f"concepts/?{cursor}&order=mentions"):
        assert api.client.get(f"/api/v1/{other}").json()["errors"].keys() == {"cursor"}


def test_filters(api, world):
    SemanticType.objects.create(name="疾病")
    edits.set_types(world.curator, graphs.concept("podagra"), ["疾病"])
    assert names(api.rows("list_concepts", type=DRUG, min_terms=2)) == ["heparin"]
    assert names(api.rows("list_concepts", type="疾病")) == ["podagra"]
    assert api.rows("list_concepts", type="Drug") == []
    assert [t["concept"] for t in api.rows("list_terms", text="Gouty  Arthritis")] == [
        curie("gout")
    ]
    assert api.rows("list_terms", has_no_concept="true") == []
    assert [d["identifier"] for d in api.rows("list_documents", corpus=world.corpus)] == [
        "d0",
        "d1",
        "d2",
    ]
    assert len(api.rows("list_entries", world.names, code="MESH:D006073")) == 3
    assert len(api.rows("list_judgements", concept=curie("podagra"), status="standing")) == 1
    assert api.rows("list_judgements", concept=curie("gout")) == []


@pytest.mark.parametrize(
    ("query", "field"),
    [
        ("tpye=x", "tpye"),
        ("min_mentions=x", "min_mentions"),
        ("has_no_concept=no", "has_no_concept"),
        ("limit=0", "limit"),
        ("language=%00", "language"),
    ],
)
def test_a_filter_that_cannot_apply_is_an_error_and_not_the_whole_list(query, field, viewer):
    response = Caller(viewer).client.get(f"/api/v1/terms/?{query}")
    assert response.status_code == 400 and response.json()["errors"].keys() == {field}


@pytest.mark.parametrize(
    ("body", "detail"),
    [
        ('{"texts": ["a", []]}', "texts.1: Not a valid string."),
        ('{"text": []}', "text: Unknown. Choose from: texts."),
        ("[]", "body: Invalid data"),
        ("null", "body: No data provided"),
        ('{"\\ud800": 1}', "That is not valid JSON"),
        pytest.param("[" * 100_000, "That is not valid JSON", id="deep"),
        pytest.param(" " * 3_000_000, "The request is too large", id="large"),
    ],
)
def test_a_bad_body_is_told_what_is_wrong(body, detail, viewer):
    response = Caller(viewer).client.post("/api/v1/lookup/", body, "application/json")
    assert response.status_code == 400 and response.json()["detail"].startswith(detail)


def test_an_unknown_route_is_json_too(viewer):
    assert Caller(viewer).client.get("/api/v2/concepts/").json()["code"] == "not_found"


def test_an_empty_installation_answers_every_read(admin):
    api = Caller(admin)
    for name, (method, path, _) in operations().items():
        if method == "get" and "{" not in path and not name.startswith(("search_", "preview")):
            api(name)
    assert api("look_up", texts=["gout"])["results"] == [{"text": "gout", "matches": []}]
    assert api("deal", "synonym") == {"cards": [], "open": 0}


def test_a_documents_mentions_are_in_code_points(api, world):
    found = api("get_document", world.documents[0])
    marked = [(TEXTS[0][m["start"] : m["end"]], m["concept"]) for m in found["mentions"]]
    assert marked == [(text, curie(text)) for text in ("sclerosing cholangitis", "gout", "heparin")]
    pasted = api("mark", text=f" {TEXTS[0]}")["graph"]
    assert [m["start"] - 1 for m in pasted] == [m["start"] for m in found["mentions"]]


def test_a_merged_id_redirects_and_an_emptied_one_is_gone(api, world):
    merged, emptied = curie("podagra"), curie("apoptosis")
    graphs.answer(world.curator, "gout", "same", "podagra")
    graphs.answer(world.curator, "arthritis", "broader", "gout")
    edits.reject(world.curator, graphs.concept("apoptosis"), [graphs.term("apoptosis")])
    heir = api.client.get(f"/api/v1/concepts/{merged}/", follow=True).json()
    assert (heir["id"], names(heir["broader"]), heir["term_count"]) == (
        curie("gout"),
        ["arthritis"],
        4,
    )
    assert {"vocabulary": "names", "code": "MESH:D006073"} in heir["terms"][0]["codes"]
    assert api("look_up", texts=[merged])["results"][0]["matches"][0]["concept"]["id"] == heir["id"]
    assert [api.refusal("get_concept", each)[0] for each in (emptied, "TL:999", "X:1")] == [
        410,
        404,
        404,
    ]
    assert api("get_term", graphs.term("apoptosis"))["concept"] is None
    assert api("get_term", graphs.term("zorbex"))["dropped_as"] == "low confidence"


def test_lookup_takes_names_and_ids_and_says_how_each_matched(api):
    texts = ["Gouty  Arthritis", "痛风", "mesh:d006493", curie("podagra"), "CAT", "GOUT", "gou", ""]
    found = [
        [(match["concept"]["name"], match["method"]) for match in result["matches"]]
        for result in api("look_up", texts=texts)["results"]
    ]
    assert found == [
        [("gout", "term")],
        [("gout", "term")],
        [("heparin", "code")],
        [("podagra", "id")],
        [("CAT", "term"), ("cat", "case")],
        [("gout", "case")],
        [],
        [],
    ]


def test_a_lookup_of_many_takes_no_more_queries_than_one_of_three(api):
    few = ["gout", "MESH:D006073", curie("gout")]
    many = [text for _, code, own in CONCEPTS for text in (code, *own, curie(own[0]))]
    api("get_me")
    assert cost(api, "look_up", texts=many + [f"x{n}" for n in range(900)]) == cost(
        api, "look_up", texts=few
    )
