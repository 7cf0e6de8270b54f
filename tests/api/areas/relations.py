from kg.graph.ledger import curie
from kg.models import Source
from kg.relations.scheme import IS_A_ID
from tests import triples
from tests.api.areas.listing import Page, admin, curator, viewer
from tests.graphs import concept

ROWS = "heparin\tmay cause\tgout\nzorbex\tmay treat\tgout\n"
COUNTERPARTS = {
    "concept_relations": "list_relations",
    "cycle": "list_cycles",
    "cycles": "list_cycles",
    "drawing": "list_relations",
    "relation_types": "list_relation_types",
    "triple": "get_triple",
}


def add_work(world):
    triples.run_import("triples", "listed", world.write("triples.tsv", ROWS))
    world.triples = Source.objects.get(name="listed").pk


def _is_a():
    return curie(concept("gout")), IS_A_ID, curie(concept("arthritis"))


def examples(world):
    gout, heparin = curie(concept("gout")), curie(concept("heparin"))
    upload = "triples.tsv", ROWS
    return {
        "list_relation_types": viewer(),
        "save_relation_type": curator(name="may prevent", tails=["disorder"]),
        "list_cycles": viewer(),
        "import_triples": admin(files=[upload], name="more"),
        "list_imported_triples": viewer(world.triples),
        "list_relations": viewer(gout),
        "relate": curator(heparin, relation="may treat", target=gout),
        "get_triple": viewer(*_is_a()),
    }


def pages(world):
    gout = (curie(concept("gout")),)
    return {
        "relation_types": Page("viewer", "curator"),
        "cycles": Page("viewer"),
        "relate": Page(None, "curator", (concept("gout"),)),
        "concept_relations": Page("viewer", ids=gout),
        "drawing": Page("viewer", ids=gout),
        "cycle": Page("viewer", ids=gout),
        "triple": Page("viewer", ids=_is_a()),
    }
