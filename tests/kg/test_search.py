import pytest

from kg.graph import store
from kg.graph.ledger import curie
from kg.graph.search import search
from tests.graphs import answer, concept, publish_graph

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
