import random

import pytest

from curation.synonyms.edits import add_term
from kg.graph import search_index, store
from kg.graph.ledger import curie
from kg.graph.search import search
from kg.models import SearchGram, SearchPage
from tests.graphs import answer, concept, publish_graph, term

pytestmark = pytest.mark.django_db


def found(query):
    return [hit.state.preferred.text for hit in search(store.live_version_id(), query, 10)]


def test_exact_names_come_before_prefixes_and_those_before_the_rest():
    counts = {"gout": 1, "gouty arthritis": 5, "acute gout": 9}
    publish_graph([[name] for name in [*counts, "mumps"]], counts=counts)
    assert found("Gout") == ["gout", "gouty arthritis", "acute gout"]
    assert found("arthritis gou") == ["gouty arthritis"]


def test_wildcards_are_text_and_chinese_is_found_by_its_parts():
    publish_graph([["5% dextrose"], ["50 dextrose"], ["乳腺癌"]])
    assert (found("5%"), found("_"), found("腺癌")) == (["5% dextrose"], [], ["乳腺癌"])


def test_a_merged_id_leads_to_its_heir(curator):
    publish_graph([["gout", "gouts"], ["podagra"]], counts={"gout": 9})
    retired = curie(concept("podagra"))
    answer(curator, "gout", "same", "podagra")
    assert found(retired) == found(curie(concept("gout"))) == ["gout"]


def test_terms_are_found_from_when_a_curator_adds_them(curator):
    publish_graph([["gout"], ["mumps"]])
    add_term(curator, concept("gout"), "Podagra 痛风", "")
    assert found("dagr") == found("痛") == ["gout"]
    publish_graph([["gout"], ["mumps"]])
    assert found("dagr") == found("痛") == ["gout"]


def test_a_rejected_term_is_not_found(curator):
    publish_graph([["gout"], ["gout and"]])
    verdict = "left_not_a_term" if term("gout and") < term("gout") else "right_not_a_term"
    answer(curator, "gout", verdict, "gout and")
    assert found("gou") == ["gout"]


def test_a_concept_with_many_matching_terms_crowds_out_no_other():
    names = [f"type {n} gout" for n in range(700)]
    publish_graph([names, ["rare gout"]])
    assert found("gout") == ["type 0 gout", "rare gout"]


def test_a_versions_index_goes_with_it():
    for name in ("gout", "mumps", "flu"):
        publish_graph([[name]])
    assert (found("gout"), found("fl")) == ([], ["flu"])
    for model in (SearchGram, SearchPage):
        assert len(set(model.objects.values_list("version"))) == 2


@pytest.mark.parametrize("bytes_per_query", [0, search_index.BYTES_PER_QUERY])
def test_the_index_gives_what_reading_every_term_would(monkeypatch, bytes_per_query):
    monkeypatch.setattr(search_index, "TERMS_AT_ONCE", 100)
    monkeypatch.setattr(search_index, "BYTES_PER_QUERY", bytes_per_query)
    draw = random.Random(0)

    def text(words, letters):
        return " ".join(
            "".join(draw.choices("aaabbc-%é乳腺", k=draw.randint(1, letters)))
            for _ in range(draw.randint(1, words))
        )

    names = list(dict.fromkeys(text(3, 7) for _ in range(600)))
    counts = dict(zip(names, draw.sample(range(10_000), len(names)), strict=True))
    publish_graph([[name] for name in names], counts=counts)
    for query in (text(2, 4) for _ in range(150)):
        matching = [name for name in names if all(word in name for word in query.split())]
        matching.sort(key=lambda name: (name != query, not name.startswith(query), -counts[name]))
        assert found(query) == matching[:10], query
