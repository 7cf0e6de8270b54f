import json

import polars as pl
import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from curation import is_a, log
from curation.relations import edges_of
from curation.triples.answers import relate
from kg import database
from kg.graph import store
from kg.graph.ledger import curie
from kg.models import Document
from kg.views import relations as views
from mlpipeline import comparing
from mlpipeline.models import Comparison
from mlpipeline.versions import objections_to
from tests import triples
from tests.api.calls import Caller
from tests.graphs import concept
from tests.triples import PREDICTED, answer


def test_a_triple_shows_from_both_ends_and_leads_to_its_sentence_and_run(viewer, signed_in):
    client, drug, gout = signed_in(viewer), curie(concept("colchicine")), curie(concept("gout"))
    address = f"/concepts/{drug}/relations/3/{gout}/"
    for end, wording in ((drug, ">may treat<"), (gout, ">reverse may treat<")):
        page = client.get(f"/concepts/{end}/").text
        assert wording in page and address in page
        assert '<mark class="tail">gout</mark> &lt;b&gt;within' in page
    page = client.get(address)
    assert "the best at 90%" in page.text and page.context["trail"].run == store.live_version().job
    assert client.get(f"/concepts/{gout}/relations/3/{drug}/").status_code == 404
    drawn = client.get(f"/concepts/{gout}/drawing/").json()
    assert [node["name"] for node in drawn["nodes"]] == ["gout", "colchicine", "aspirin"]


def test_the_api_deals_answers_and_lists_triples(curator):
    api = Caller(curator)
    [card] = api("deal", "relation")["cards"]
    assert [each["text"] for each in card["terms"]] == ["colchicine", "gout"]
    assert card["relation"] == "may treat" and card["passages"][0]["chance"] == 0.9
    api("answer", subject=card["subject"], answer="other", relation="may cause")
    drug, gout = curie(concept("colchicine")), curie(concept("gout"))
    [found] = api("list_relations", gout, relation="reverse may cause")["results"]
    assert (found["head"], found["tail"], found["origin"]) == (drug, gout, "curated")
    rejected = api("get_triple", drug, 3, gout)
    assert not rejected["holds"] and len(rejected["judgements"]) == 1


def test_exports_name_each_relations_source(imported, curator, tmp_path):
    imported(("gout", "is a", "arthritis"))
    answer(curator, PREDICTED[0], "correct")
    for name in ("tsv", "kgx"):
        call_command("export_graph", format=name, output=str(tmp_path / name))
    rows = pl.read_csv(tmp_path / "tsv/relations.tsv", separator="\t").rows()
    assert set(rows) == {
        (curie(concept(head)), relation, curie(concept(tail)), source)
        for head, relation, tail, source in [
            ("gout", "is a", "arthritis", "imported"),
            ("colchicine", "may treat", "gout", "curated"),
            ("aspirin", "may treat", "gout", "predicted"),
        ]
    }
    edges = pl.read_csv(tmp_path / "kgx/edges.tsv", separator="\t")
    assert "biolink:related_to" not in edges["predicate"] and len(edges) == 3


def test_the_feedback_has_rejected_triples_as_negative_examples(curator, tmp_path):
    Document.objects.update(side="train")
    answer(curator, PREDICTED[1], "wrong")
    relate(curator, concept("heparin"), "may cause", concept("bleeding"))
    call_command("export_feedback", output=str(tmp_path / "feedback"))
    lines = (tmp_path / "feedback/relation_examples.jsonl").read_text("utf-8").splitlines()
    assert [(r["relation"], r["label"], r["sentence"]) for r in map(json.loads, lines)] == [
        ("may treat", 0, triples.TEXTS[1]),
        ("may cause", 1, triples.TEXTS[2]),
    ]


def test_a_comparison_lists_the_triples_gained_and_lost():
    triples.publish(
        predicted=[PREDICTED[0], ("heparin", "may cause", "bleeding", 0.8)], gate=objections_to
    )
    found = {
        kind: (change.subject.text, change.relation)
        for kind in ("relations gained", "relations lost")
        for change in comparing.changes(Comparison.objects.get(), kind, 0, 10)
    }
    assert list(found.values()) == [("heparin", "may cause"), ("aspirin", "may treat")]


@pytest.mark.once
def test_a_concepts_relations_are_found_by_index_alone(imported):
    imported(("gout", "is a", "arthritis"))
    version, gout = store.live_version_id(), concept("gout")
    with CaptureQueriesContext(connection) as queries:
        assert len(edges_of(version, [gout])) == 3
    if connection.vendor == "sqlite":
        steps = [r[3] for q in queries for r in database.select(f"EXPLAIN QUERY PLAN {q['sql']}")]
        assert [step for step in steps if "SCAN" in step] == ["SCAN kg_relationtype"]
        assert not [step for step in steps if step.endswith("(version_id=?)")]


def test_a_concepts_page_says_when_it_read_only_some_relations(
    imported, viewer, signed_in, monkeypatch
):
    monkeypatch.setattr(views, "PER_GROUP", 1)
    imported(*((name, "is a", "arthritis") for name in ("gout", "bleeding", "heparin")))
    client = signed_in(viewer)

    def page(name):
        return client.get(f"/concepts/{curie(concept(name))}/").text

    assert ">All 3<" in page("arthritis") and ">All 2<" in page("gout")
    monkeypatch.setattr(views, "READ_PER_GROUP", 1)
    assert ">All: 2 or more<" in page("arthritis")
    assert "colchicine</a>" in (surest := page("gout")) and ">All: 1 or more<" in surest


def test_the_tops_and_the_cycles_follow_decisions_and_sources(imported, curator):
    version = store.live_version_id()
    gout, arthritis, bleeding = map(concept, ("gout", "arthritis", "bleeding"))
    imported(("gout", "is a", "arthritis"))
    assert is_a.tops(version) == [arthritis]
    relate(curator, arthritis, "is a", bleeding)
    assert (is_a.tops(version), is_a.cycles(version)) == ([bleeding], [])
    imported(("bleeding", "is a", "podagra"), name="other")
    cycle = sorted([gout, arthritis, bleeding])
    assert is_a.cycles(version) == [is_a.cycle_through(version, gout)] == [cycle]
    denial = relate(curator, gout, "is a", arthritis, False)
    assert is_a.tops(version) == [gout]
    assert is_a.cycles(version) == is_a.cycle_through(version, bleeding) == []
    log.undo(curator, denial.pk)
    assert is_a.cycles(version) == [cycle]
