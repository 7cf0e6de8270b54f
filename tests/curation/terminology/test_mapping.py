import numpy as np
import pytest
from django.core.management import call_command
from sssom.parsers import parse_sssom_table

from curation import log, queue
from curation.answering import Details
from curation.mapping import answers
from curation.models import Suggestion
from curation.terminology import bulk
from kg import jobs
from kg.errors import UserError
from kg.graph import store
from kg.graph.ledger import curie
from mlpipeline.mapping import create_suggesting
from mlpipeline.synonyms.nearest_entries import Entries
from tests.curation.terminology.clinic import GROUPS, asked, facts, import_icd, publish
from tests.graphs import concept, term


@pytest.fixture
def icd(graph, write, curator):
    vocabulary = import_icd(write)
    jobs.execute(
        create_suggesting(vocabulary, list(map(concept, ["gout", "flu", "mumps"])), curator)
    )
    return vocabulary


def decide(user, text, vocabulary, answer, code=""):
    subject = answers.subject_of(term(text), vocabulary)
    return answers.answer_mapping(user, subject, answer, Details(code=code))


def mapped(text):
    return [(each.match, each.code) for each in facts(text).mappings]


def test_any_term_of_a_concept_finds_its_entry_and_frequent_concepts_come_first(
    icd, curator, signed_in
):
    first = {each.term.text: each.entries[0][:2] for each in Suggestion.objects.all()}
    assert first == {
        "gout": ["M10", "Gout"],
        "flu": ["J11", "Influenza"],
        "mumps": ["B26", "Mumps disease"],
    }
    cards = signed_in(curator).get("/review/mapping/").context["cards"]
    assert [card.name for _, card in cards] == ["gout", "flu", "mumps"]


def test_meaning_and_earlier_mappings_outrank_mere_spelling():
    listed, vectors = [("A", "heart attack"), ("B", "panic attack")], np.eye(2, dtype=np.float32)

    def first(entries, query=None):
        return next(entries.nearest(["cardiac attack"], query, 1))[0].code

    assert first(Entries(listed)) == "B" and first(Entries(listed, (), vectors), vectors[:1]) == "A"
    assert first(Entries(listed, [("A", "Cardiac attacks")])) == "A"


def test_answers_and_open_questions_outlast_a_rerun(icd, curator):
    decide(curator, "gout", icd, "exact")
    none = decide(curator, "flu", icd, "none")
    publish(GROUPS)
    assert (mapped("gout"), mapped("flu")) == ([("exact", "M10")], [("none", "")])
    assert asked(queue="mapping") == [["mumps"]]
    log.undo(curator, none)
    answers.map_concept(curator, concept("mumps"), icd, "broader", " j11 ")
    assert asked(queue="mapping") == [["flu"]] and mapped("mumps") == [("broader", "J11")]
    assert queue.open_count("mapping", store.live_version_id()) == 1
    with pytest.raises(UserError, match="ICD has no entry with the id 'X1'"):
        decide(curator, "flu", icd, "exact", "X1")


def test_raters_must_agree_on_the_entry_too(icd, curator, colleague, admin, signed_in):
    log.set_raters(admin, "mapping", 2)
    decide(curator, "gout", icd, "exact", "M10")
    disputed = decide(colleague, "gout", icd, "exact", "J11")
    assert mapped("gout") == [] and "Nearest in ICD" in signed_in(admin).get("/disputes/").text
    signed_in(admin).post(f"/disputes/{disputed}/rule/", {"verdict": "narrower", "offered": "M10"})
    assert mapped("gout") == [("narrower", "M10")]


def test_accepting_in_bulk_leaves_what_was_judged_and_sssom_reads_it_all(icd, curator, tmp_path):
    decide(curator, "mumps", icd, "none")
    decide(curator, "flu", icd, "broader")
    chosen = list(map(concept, ["gout", "flu", "mumps", "aspirin"]))
    assert bulk.act(curator, "accept", str(icd), chosen) == {"changed": 1, "unchanged": 3}
    call_command("export_graph", format="sssom", output=str(tmp_path / "m.sssom.tsv"))
    found = parse_sssom_table(tmp_path / "m.sssom.tsv").df
    assert set(found[["subject_id", "predicate_id", "object_id"]].itertuples(index=False)) == {
        (curie(concept("gout")), "skos:exactMatch", "ICD:M10"),
        (curie(concept("flu")), "skos:broadMatch", "ICD:J11"),
        (curie(concept("mumps")), "skos:exactMatch", "sssom:NoTermFound"),
    }
    assert set(found["reviewer_label"]) == {"curator"}
