"""The pages that must stay fast take as many queries on a large graph as on a small one."""

import pytest
from django.db import connection, transaction
from django.db.models import Count, F
from django.test.utils import CaptureQueriesContext

from benchmarks import large_graph
from curation.kinds import KINDS
from curation.models import ReviewItem
from kg import database
from kg.graph import search_index
from kg.graph.ledger import curie
from kg.models import Graph, ImportedTriple, Membership, Occurrence, Tagging, Term
from kg.relations.scheme import IS_A_ID

TEXT = """of acute renal chronic syndrome cardiac failure muscle atrophy skin lesion bone marrow
    retinal cyst hepatic fibrosis lung edema joint pain nerve palsy"""


def pages():
    """By name, an address and a sign that its page is filled."""
    links = ImportedTriple.objects.filter(relation=IS_A_ID)
    inner = links.filter(tail__in=links.values("head")).values_list("tail")
    hub = curie(inner.annotate(n=Count("*")).latest("n", "tail")[0])
    chinese = Term.objects.filter(language="zh").earliest("pk").text
    searches = {"a letter": "a", "a prefix": "acut", "a part": "enal", "Chinese": chinese[1:]}
    return {
        "home": ("/", "differs from"),
        "a concept": (f"/concepts/{hub}/", "reverse is a"),
        "no match": ("/concepts/?q=xyz", "No concept has"),
        **{name: (f"/concepts/?q={query}", 'class="id"') for name, query in searches.items()},
        **{name: (f"/review/{name}/", 'name="subject"') for name in KINDS},
    }


def mention_one_term_of_each_concept():
    """A page reads the sentences of a concept's first few mentioned terms, a query for each."""
    Membership.objects.update(count=0)
    (preferred := Membership.objects.filter(term=F("concept"))).update(count=1)
    place = {"tagging": Tagging.objects.get(), "document_id": 1, "spans": [large_graph.FIRST_PLACE]}
    found = [Occurrence(term_id=term, **place) for term in preferred.values_list("term", flat=True)]
    Occurrence.objects.bulk_create(found, ignore_conflicts=True)
    ReviewItem.objects.filter(band="audit").update(priority=-1)  # Their cards have one concept.


def query_counts(client, terms):
    counts = {}
    with transaction.atomic():
        version = large_graph.generate(terms, TEXT.split())
        database.refresh_statistics()
        search_index.build(version)
        Graph.objects.update(live=version)
        mention_one_term_of_each_concept()
        for name, (address, sign) in pages().items():
            with CaptureQueriesContext(connection) as queries:
                assert sign in client.get(address).text, name
            counts[name] = len(queries)
        transaction.set_rollback(True)
    return counts


@pytest.mark.django_db
def test_query_counts_do_not_grow_with_the_graph(curator, signed_in):
    client = signed_in(curator)
    assert query_counts(client, 1000) == query_counts(client, 8000)
