"""The pages that must stay fast take as many queries on a large graph as on a small one."""

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from benchmarks import large_graph
from curation.kinds import KINDS
from kg.graph import search_index
from kg.graph.ledger import curie
from kg.models import ConceptState, Graph, Term

WORDS = ["of", "acute", "renal", "chronic", "syndrome", "cardiac", "failure", "muscle", "atrophy", "skin", "lesion", "bone", "marrow", "retinal", "cyst", "hepatic", "fibrosis", "lung", "edema", "joint", "pain", "nerve", "palsy"]


def pages(version):
    """By name, an address and a sign that its page is filled."""
    states = ConceptState.objects.filter(version=version)
    hub = curie(states.order_by("-mention_count", "concept")[1].concept_id)
    chinese = Term.objects.filter(language="zh").earliest("pk").text
    searches = {"a letter": "a", "a prefix": "acut", "a part": "enal", "Chinese": chinese[1:]}
    return {
        "home": ("/", "differs from"),
        "a concept": (f"/concepts/{hub}/", "reverse is a"),
        "no match": ("/concepts/?q=xyz", "No concept has"),
        **{name: (f"/concepts/?q={query}", 'class="id"') for name, query in searches.items()},
        **{name: (f"/review/{name}/", 'name="subject"') for name in KINDS},
    }


def query_counts(client, terms):
    counts = {}
    with transaction.atomic():
        search_index.build(version := large_graph.generate(terms, WORDS))
        Graph.objects.update(live=version)
        for name, (address, sign) in pages(version).items():
            with CaptureQueriesContext(connection) as queries:
                assert sign in client.get(address).text, name
            counts[name] = len(queries)
        transaction.set_rollback(True)
    return counts


@pytest.mark.django_db
def test_query_counts_do_not_grow_with_the_graph(curator, signed_in):
    client = signed_in(curator)
    assert query_counts(client, 1000) == query_counts(client, 8000)
