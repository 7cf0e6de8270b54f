"""A gold set's whole life, and imports and exports, through the API alone."""

import json

import pytest

from tests.api.calls import Caller
from tests.api.world import TEXTS, curie

GOUT = {"start": TEXTS[2].index("gout"), "end": TEXTS[2].index("."), "label": "disease"}
HEPARIN = {"start": 0, "end": 7, "label": "protein"}


@pytest.fixture
def admin_api(world):
    return Caller(world.admin)


@pytest.fixture
def gold_set(api, admin_api):
    admin_api.carry_out("import_corpus", name="one", files=[("one.txt", TEXTS[2])])
    [corpus] = api.rows("list_sources", name="one")
    people = ["annotator", "colleague"]
    made = api("create_gold_set", name="set", preset="gene-protein-disease", annotators=people)
    assert api("sample_documents", made["id"], corpus=corpus["id"], count=5) == {"added": 1}
    return made["id"]


def rate(user, gold_set, *marks):
    api = Caller(user)
    rating = api("next_passage", gold_set)["rating"]
    edited = api("edit_rating", rating["id"], add=list(marks))
    return api("finish_rating", rating["id"], revision=edited["revision"])


def test_a_set_is_annotated_adjudicated_frozen_and_exported(api, world, gold_set):
    rate(world.annotator, gold_set, GOUT | {"concept": curie("gout")}, HEPARIN)
    rate(world.colleague, gold_set, GOUT)
    assert Caller(world.annotator)("next_passage", gold_set) == {"rating": None}
    assert api("get_agreement", gold_set)["report"]["micro"]["f1"] == pytest.approx(2 / 3, abs=1e-3)
    [differing] = api.rows("list_disagreements", gold_set, label="protein")
    assert (differing["first"], differing["second"]) == ([HEPARIN | {"text": "Heparin"}], [])
    assert api.refusal("freeze", gold_set)[0] == 422
    [dispute] = api.rows("list_span_disputes", gold_set, open="true", kind="missed")
    for _ in range(2):
        assert api("rule_on_spans", gold_set, dispute["id"], key="k", spans=[]) == {"settled": 1}
    assert api("undo_span_ruling", gold_set, dispute["id"])["ruling"] is None
    for each in api.rows("list_span_disputes", gold_set, open="true"):
        assert each["versions"][0]["raters"] == ["annotator"]
        api("rule_on_spans", gold_set, each["id"], version=0)
    assert api("freeze", gold_set)["statistics"]["spans"] == 2
    job = api.carry_out("export_gold", gold_set, format="jsonl", version=1, map=["protein=drug"])
    spans = json.loads(api.download(job))["spans"]
    assert [(span["end"], span["label"]) for span in spans] == [(7, "drug"), (27, "disease")]


def test_an_edit_is_whole_or_nothing_and_counts_once(world, gold_set):
    api = Caller(world.annotator)
    rating = api("next_passage", gold_set)["rating"]["id"]
    assert api.refusal("edit_rating", rating, add=[GOUT, HEPARIN | {"end": 99}])[0] == 422
    api("edit_rating", rating, key="first", add=[GOUT])
    api("edit_rating", rating, remove=[GOUT], dismiss=[HEPARIN])
    late = api("edit_rating", rating, key="first", add=[GOUT])
    assert (late["marks"], late["dismissed"], late["revision"]) == ([], [HEPARIN], 2)
    assert "another tab" in api.refusal("finish_rating", rating, revision=1, no_entities=True)[1]


def test_a_change_keeps_the_other_settings_and_obeys_the_pages_rules(api, world, gold_set):
    before = api("get_gold_set", gold_set)
    assert api("change_gold_set", gold_set, shared_percent=50) == before | {"shared_percent": 50}
    rate(world.annotator, gold_set, GOUT)
    for change, message in [
        ({"labels": [{"name": "gene"}]}, "'disease' is in use"),
        ({"labels": [{"name": "a b"}, {"name": "a  b"}]}, "Two labels"),
        ({"passage_length": 5}, "passage_length: A passage has at least"),
        ({"annotators": ["viewer"]}, "annotators: "),
    ]:
        assert message in api.refusal("change_gold_set", gold_set, **change)[1]
    assert api.refusal("create_gold_set", name=" set ", preset="bios")[0] == 400


def test_imported_gold_gives_a_newcomer_scored_practice(api, admin_api, world, gold_set):
    record = {"id": "p", "text": "Gout hurts.", "spans": [{"start": 0, "end": 4, "label": "D"}]}
    files = [("gold.jsonl", json.dumps(record))]
    job = admin_api.carry_out("import_gold", name="known", files=files, map=["D=disease"])
    [version] = api.rows("list_gold_versions", job["result"]["gold_set"])
    api("change_gold_set", gold_set, practice=version["id"])
    result = rate(world.annotator, gold_set, GOUT | {"start": 0, "end": 3})["practice_result"]
    assert result["f1"] == 0 and result["mistakes"][0]["right"]["end"] == 4


def test_a_machines_marks_are_suggested_and_compared(api, world, gold_set):
    api.carry_out("predict", gold_set, machine="dictionary")
    api("change_gold_set", gold_set, suggestions="dictionary")
    [suggested] = Caller(world.annotator)("next_passage", gold_set)["rating"]["suggestions"]
    rate(world.annotator, gold_set, suggested)
    assert api("get_agreement", gold_set)["report"] is None
    assert api("get_agreement", gold_set, machine="dictionary")["report"]["micro"]["f1"] == 1


def test_a_vocabulary_is_imported_with_its_options_and_the_graph_exported(api, admin_api):
    files = [("drugs.tsv", "id\tterm\nD1\taspirin"), ("drugs.tsv", "id\tterm\nD2\tstatin")]
    admin_api.carry_out("import_vocabulary", name="drugs", files=files, type="Drug")
    [source] = api.rows("list_sources", name="drugs")
    entries = api.rows("list_entries", source["id"])
    assert [(e["text"], e["semantic_type"]) for e in entries] == [
        ("aspirin", "Drug"),
        ("statin", "Drug"),
    ]
    assert b"name: gout" in api.download(api.carry_out("export_graph", format="obo"))
    queued = api("export_graph")
    assert api.refusal("download", queued["id"])[0] == 422
    assert api("cancel_job", queued["id"])["status"] == "cancelled"
