"""The requests that OpenRefine sends: to the addresses in the manifest, and with no header."""

import json
from urllib.parse import urlencode

import pytest
from django.test import Client

from tests import graphs
from tests.api.calls import Caller
from tests.api.world import curie
from tests.marked_graphs import DISEASE, DRUG

FORM = "application/x-www-form-urlencoded"


@pytest.fixture
def address(world):
    return f"/api/v1/openrefine/{Caller(world.viewer, 'reconcile').secret}/"


def post(address, **fields):
    body = urlencode({name: json.dumps(value) for name, value in fields.items()})
    return Client(enforce_csrf_checks=True).post(address, body, FORM)


def test_only_a_name_that_one_concept_has_is_a_match(address):
    code = [{"pid": "code", "v": "MESH:D001168"}]
    queries = [
        ({"query": "Gouty Arthritis"}, [("gout", True)]),
        ({"query": curie("heparin"), "type": "concept"}, [("heparin", True)]),
        ({"query": "CAT"}, [("CAT", True), ("cat", False)]),
        ({"query": "CAT", "type": DISEASE, "type_strict": "should"}, [("cat", False)]),
        ({"query": "CAT", "type": [DISEASE, DRUG], "type_strict": "all"}, []),
        ({"query": "arthri"}, [("arthritis", False), ("gout", False)]),
        ({"query": "arthri", "limit": 1}, [("arthritis", False)]),
        ({"query": "gout", "properties": code}, [("arthritis", False)]),
        ({"properties": [{"pid": "code", "v": [{"id": "MESH:D006493"}]}]}, [("heparin", True)]),
        ({"query": ""}, []),
    ]
    found = post(address, queries={f"q{n}": query for n, (query, _) in enumerate(queries)}).json()
    for n, (query, expected) in enumerate(queries):
        assert [(c["name"], c["match"]) for c in found[f"q{n}"]["result"]] == expected, query
    [best] = found["q0"]["result"]
    assert (best["id"], best["score"]) == (curie("gout"), 100)
    assert best["type"] == [{"id": DISEASE, "name": DISEASE}]


def test_namesakes_are_left_to_a_person(address, world):
    Caller(world.curator)(
        "edit_concept", curie("gout"), action="split", terms=[graphs.term("痛风")]
    )
    found = post(address, queries={"q": {"query": "MESH:D006073"}}).json()["q"]["result"]
    assert [(c["score"], c["match"]) for c in found] == [(100, False), (100, False)]


def test_every_address_in_the_manifest_works(address, client, world, signed_in):
    manifest = client.get(address).json()
    assert manifest["versions"] == ["0.2"] and "authentication" not in manifest

    def fetch(service, **query):
        return client.get(service["service_url"] + service["service_path"], query).json()

    suggest, gout = manifest["suggest"], curie("gout").replace(":", "%3A")
    assert [e["name"] for e in fetch(suggest["entity"], prefix="arthr", cursor=1)["result"]] == [
        "gout"
    ]
    assert fetch(suggest["type"], prefix="chemical or")["result"] == [{"id": DRUG, "name": DRUG}]
    assert fetch(suggest["property"], prefix="Voc")["result"][0]["id"] == "code"
    assert (
        len(fetch(manifest["extend"]["propose_properties"], type=DRUG, limit=2)["properties"]) == 2
    )
    preview = client.get(manifest["preview"]["url"].replace("{{id}}", gout))
    assert "gouty arthritis" in preview.text and "X-Frame-Options" not in preview
    page = signed_in(world.viewer).get(manifest["view"]["url"].replace("{{id}}", gout))
    assert "gouty arthritis" in page.text


def test_columns_are_added_from_matched_concepts(address, world):
    graphs.answer(world.curator, "arthritis", "broader", "gout")
    wanted = [{"id": name} for name in ("code", "mentions", "broader")]
    found = post(address, extend={"ids": [curie("gout"), "TL:999"], "properties": wanted}).json()
    assert [column["id"] for column in found["meta"]] == ["code", "mentions", "broader"]
    assert found["rows"] == {
        curie("gout"): {
            "code": [{"str": "MESH:D006073"}],
            "mentions": [{"int": 2}],
            "broader": [{"id": curie("arthritis"), "name": "arthritis"}],
        },
        "TL:999": {"code": [], "mentions": [], "broader": []},
    }


def test_malformed_batches_are_refused(address):
    too_many = {str(n): {"query": "gout"} for n in range(101)}
    for queries in ([], None, {"q": 1}, {"q": {"query": "\0"}}, {"q": {"type": [{}]}}, too_many):
        assert post(address, queries=queries).status_code == 400, queries
    assert post(address, extend={"ids": ["TL:1"], "properties": [{"id": "x"}]}).status_code == 400


def test_other_sites_may_call_the_service_with_a_token_and_nothing_else(address, world, signed_in):
    asked, browser = {"queries": '{"q": {"query": "gout"}}'}, signed_in(world.admin)
    assert browser.get("/api/v1/reconcile/", asked).status_code == 401
    assert "authentication" in Client().get("/api/v1/reconcile/").json()
    for response in (Client().options("/api/v1/reconcile/"), Client().get(address, asked)):
        assert response.status_code < 300 and response["Access-Control-Allow-Origin"] == "*"
        assert "Access-Control-Allow-Credentials" not in response
    assert "Access-Control-Allow-Origin" not in browser.get("/api/v1/concepts/")
    for secret in ("tl_guess", Caller(world.viewer, "read").secret):
        assert Client().get(f"/api/v1/openrefine/{secret}/").status_code == 401
