"""The table, bulk actions, subsets, and everything that a scope limits."""

import csv
import json

import fastobo
import pytest
import rdflib
from django.core.management import call_command

from curation import queue
from curation.models import Judgement, Release, Subset
from curation.scope import Scope
from curation.synonyms import edits
from curation.terminology import bulk, editing, subsets, table
from kg import jobs
from kg.errors import UserError
from kg.graph import store
from kg.graph.ledger import curie
from kg.models import Source
from tests import marked_graphs
from tests.curation.terminology.clinic import DRUG, names, publish, status, undo
from tests.graphs import answer, concept

pytestmark = pytest.mark.usefixtures("graph")


def shown(**criteria):
    return names(table.meeting(store.live_version_id(), table.criteria_in(criteria)))


def subset_of(user, *texts):
    return subsets.create_subset(user, "rheumatology", concepts=list(map(concept, texts)))


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_the_table_filters_and_sorts(curator, write):
    editing.set_status(curator, concept("flu"), "approved")
    editing.set_parent(curator, concept("gout"), concept("arthritis"))
    assert shown() == ["gout", "flu", "mumps", "arthritis", "aspirin"]
    assert shown(order="name", min_mentions=5, max_mentions=30) == ["arthritis", "flu", "mumps"]
    assert shown(max_mentions=0) == shown(type=DRUG) == ["aspirin"]
    assert shown(status="approved") == shown(q="RIPP") == ["flu"]
    assert shown(unlisted="on", min_terms=2) == ["flu"]
    assert shown(branch=curie(concept("arthritis"))) == ["gout", "arthritis"]
    listed = Source.objects.create(kind="vocabulary", name="vocabulary").pk
    assert shown(vocabulary=listed) == ["gout"] and shown(changed="on") == []
    publish([["gout"], ["podagra"], ["flu", "grippe"], ["mumps"], ["rash"]])
    assert shown(changed="on") == ["gout", "podagra", "rash"]
    with pytest.raises(UserError, match="'min_mentions' is not valid"):
        shown(min_mentions="many")


def test_the_corpus_filter_follows_decisions(curator, tmp_path):
    marked_graphs.add_texts(tmp_path)
    marked_graphs.publish_marked()
    marked_graphs.decide_term(curator, "zorbex", "yes", DRUG)
    corpus = Source.objects.get(kind="corpus").pk
    assert shown(corpus=corpus, type=DRUG) == ["heparin", "zorbex"] and not shown(corpus=corpus + 1)


def test_a_bulk_action_is_done_once_and_undone_as_one(curator, signed_in):
    client, form = signed_in(curator), {"action": "approved", "token": "t", "every": 3}
    assert client.post("/concepts/table/act/?min_mentions=16", form).status_code == 400
    for _ in range(2):
        client.post("/concepts/table/act/?min_mentions=15", form)
    assert shown(status="approved") == ["gout", "flu", "mumps"] and Judgement.objects.count() == 3
    undo(curator, Judgement.objects.first())
    assert shown(status="approved") == []


def test_many_concepts_are_a_jobs_work(curator, monkeypatch):
    monkeypatch.setattr(bulk, "CONCEPTS_AT_ONCE", 2)
    job = bulk.act(curator, "retype", DRUG, list(map(concept, ["gout", "flu", "aspirin"])))
    assert jobs.execute(job) == {"changed": 2, "unchanged": 1} and len(shown(type=DRUG)) == 3


def test_a_saved_view_is_listed_for_everyone_and_is_its_authors(curator, colleague, signed_in):
    signed_in(curator).post("/concepts/table/save/?status=approved", {"name": "Done", "as": "view"})
    assert "?status=approved" in signed_in(colleague).get("/concepts/table/").text
    with pytest.raises(UserError, match="curator has a view of that name"):
        table.save_view(colleague, "Done", {})


def test_a_subset_follows_merges_and_changes_only_when_it_is_updated(curator):
    version = store.live_version_id()
    subset = subsets.create_subset(curator, "rare", criteria={"max_mentions": 15})
    edits.merge(curator, concept("mumps"), concept("flu"))
    assert shown(subset=subset.pk) == ["flu", "arthritis", "aspirin"]
    assert subsets.drift(version, subset) == (set(), {concept("flu")})
    subsets.update_subset(curator, subset)
    assert shown(subset=subset.pk) == ["arthritis", "aspirin"]


def test_a_list_names_each_concept_once_or_is_refused_whole(curator, signed_in):
    client, listed = signed_in(curator), f"Podagra\r\n\r\n {curie(concept('flu'))} \n"
    refused = client.post("/concepts/subsets/", {"name": "mine", "list": f"{listed}goiter"})
    assert "goiter&#x27; (no concepts)" in refused.text and not Subset.objects.exists()
    client.post("/concepts/subsets/", {"name": "mine", "list": listed})
    assert shown(subset=Subset.objects.get().pk) == ["gout", "flu"]


def test_a_queue_can_be_limited(curator):
    def dealt(scope):
        _, items = queue.deal("synonym", curator.pk, 5, queue.Filters(scope=scope))
        return [item.concepts for item in items]

    editing.set_status(curator, concept("mumps"), "approved")
    assert dealt(Scope(subset_of(curator, "gout").pk)) == [{concept("gout"), concept("arthritis")}]
    assert dealt(Scope(approved=True)) == [{concept("flu"), concept("mumps")}]


def test_an_export_can_be_limited_and_says_what_was_checked(curator, tmp_path):
    subset_of(curator, "gout", "flu", "aspirin")
    editing.set_status(curator, concept("gout"), "approved")
    editing.set_parent(curator, concept("gout"), concept("arthritis"))
    answer(curator, "flu", "same", "mumps")
    call_command("export_graph", "--subset=rheumatology", "--seen", output=str(tmp_path))
    concepts = {row["preferred_term"]: row["status"] for row in rows(tmp_path / "concepts.tsv")}
    assert concepts == {"gout": "approved", "flu": "candidate"}
    guessed = [row["term"] for row in rows(tmp_path / "terms.tsv") if row["checked"] == "false"]
    assert guessed == ["grippe"] and rows(tmp_path / "relations.tsv") == []
    assert [row["term"] for row in rows(tmp_path / "retired.tsv")] == ["mumps"]
    call_command("export_feedback", "--approved", output=str(tmp_path / "feedback"))
    for name, said in (("synonym_pairs", "narrower broader"), ("concept_decisions", "status")):
        [line] = (tmp_path / f"feedback/{name}.jsonl").read_text().splitlines()
        assert json.loads(line)["verdict"] in said


def test_ontology_tools_read_statuses_and_definitions(curator, tmp_path):
    editing.set_status(curator, concept("mumps"), "deprecated", concept("flu"))
    editing.define(curator, concept("mumps"), 'A "swelling".')
    for name in ("obo", "skos"):
        call_command("export_graph", format=name, output=str(tmp_path / name))
    [frame] = [
        f for f in fastobo.load(str(tmp_path / "obo")) if str(f.id) == curie(concept("mumps"))
    ]
    said = {clause.raw_tag(): clause for clause in frame}
    assert said["def"].definition == 'A "swelling".' and said["is_obsolete"].obsolete
    assert str(said["replaced_by"].term) == curie(concept("flu"))
    triples = rdflib.Graph().parse(tmp_path / "skos", format="turtle")
    assert {'A "swelling".', "deprecated", "candidate"} <= set(map(str, triples.objects()))


def test_a_limited_release_is_compared_with_the_last_of_its_kind(curator):
    editing.set_status(curator, concept("gout"), "approved")
    call_command("create_release", "checked.1", "--approved", "--format=tsv")
    call_command("create_release", "all.1", "--format=tsv")
    editing.set_status(curator, concept("flu"), "approved")
    call_command("create_release", "checked.2", "--approved", "--format=tsv")
    manifest = Release.objects.get(name="checked.2").manifest
    assert (manifest["previous"], manifest["counts"]["concepts"]) == ("checked.1", 2)
    assert manifest["changes"]["concepts added"] == 1 and status("flu") == "approved"
