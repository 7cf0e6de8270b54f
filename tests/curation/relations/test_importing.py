import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from curation.repair.withdrawing import preview, set_withdrawn
from kg import jobs
from kg.errors import UserError
from kg.graph.ledger import curie
from kg.models import ImportedTriple, Job, RelationType, Source
from kg.relations.editing import save_relation_type
from kg.relations.matching import Listed, Matcher
from tests import graphs, triples

PREDICTED = {"colchicine may treat gout": "predicted", "aspirin may treat gout": "predicted"}


def test_there_are_the_nineteen_relations_of_bios():
    assert len({w for each in RelationType.objects.all() for w in (each.name, each.reverse)}) == 19


def test_triples_enter_the_graph_by_name_or_id_and_the_rest_is_counted(imported):
    result = imported(
        ("MESH:D006073", "is_a", "D001168"),
        ("Bleeding", "reverse may cause", "MESH:D006493"),
        (curie(graphs.concept("colchicine")), "treats", "podagra"),
        ("zorbex", "may treat", "gout"),
    )
    assert result == {"triples": 4, "added": 4, "matched": 3, "unmatched": 1}
    assert triples.graph() == PREDICTED | {
        "gout is a arthritis": "imported",
        "heparin may cause bleeding": "imported",
        "colchicine may treat gout": "imported",
    }


def test_a_triple_is_stored_once_however_it_is_written(imported):
    interaction = "significant drug interaction"
    imported(("heparin", interaction, "aspirin"), ("gout", "is a", "arthritis"))
    again = imported(("aspirin", interaction, "heparin"), ("arthritis", "inverse is a", "gout"))
    assert again["added"] == 0 and ImportedTriple.objects.count() == 2
    imported(("D006493", interaction, "aspirin"), name="another")
    assert sum(interaction in each for each in triples.graph()) == 1


def test_an_unmatched_triple_joins_when_a_run_finds_its_term(imported):
    imported(("tophus", "is a", "gout"))
    triples.publish([*triples.GROUPS, ["tophus"]])
    assert triples.graph()["tophus is a gout"] == "imported"


def test_a_name_or_an_id_with_several_meanings_matches_nothing():
    matcher = Matcher(
        [
            Listed(1, "CAT", "HGNC:1516", [["genes", "HGNC:1516"]], True),
            Listed(2, "CAT", "own:7", [["own", "7"]], True),
        ]
    )
    found = [matcher.match(each, each) for each in ("CAT", "HGNC:1516", "1516", "7", "MIM:7")]
    assert found == [None, 1, None, 2, None]


def test_an_unknown_relation_becomes_a_type_unless_the_import_fails(imported):
    with pytest.raises(UserError, match="the head or the tail is missing"):
        imported(*[("gout", "resembles", f"n{n}") for n in range(4001)], ("gout", "resembles", ""))
    assert not RelationType.objects.filter(name="resembles") and not ImportedTriple.objects.all()
    assert imported(("gout", "co_occurs_with", "bleeding"))["new_relations"] == ["co occurs with"]
    with pytest.raises(UserError, match="Check that the columns"):
        imported(*[("gout", f"name {n}", "is a") for n in range(60)])


def test_a_withdrawn_source_leaves_the_graph_and_can_come_back(imported, admin):
    imported(("gout", "is a", "arthritis"))
    source = Source.objects.get(name="source")
    assert list(preview(source).values()) == [1]
    set_withdrawn(admin, source, True)
    assert triples.graph() == PREDICTED
    set_withdrawn(admin, source, False)
    assert "gout is a arthritis" in triples.graph()


def test_the_page_previews_an_upload_and_then_lists_what_did_not_match(admin, signed_in):
    client, upload = signed_in(admin), SimpleUploadedFile("a.csv", b"aspirin,gout\nzorbex,gout\n")
    client.post("/sources/import/triples/", {"files": upload, "name": "a", "relation": "may treat"})
    jobs.execute(job := Job.objects.latest("pk"))
    assert "zorbex" in client.get(job.get_absolute_url()).text and not ImportedTriple.objects.all()
    client.post(f"/jobs/{job.pk}/confirm/")
    jobs.execute(Job.objects.latest("pk"))
    assert client.get(f"/sources/{Source.objects.get(name='a').pk}/").text.count("no match") == 1


def test_a_curator_adds_a_relation_type_and_an_admin_changes_it(curator, admin, signed_in):
    given = {"name": "may prevent", "reverse": "prevented by", "tails": ["disorder"]}
    signed_in(curator).post("/concepts/relations/", given)
    assert signed_in(curator).post("/concepts/relations/", given).status_code == 403
    changed = save_relation_type(admin, "May prevent", heads=["Gene"])
    assert changed.scheme == ("may prevent", "prevented by", ["Gene"], [])
    for name, options in [
        ("prevented by", {}),
        ("helps", {"reverse": "may treat"}),
        ("helps", {"heads": ["no type"]}),
        ("may prevent", {"reverse": "may prevent"}),
        ("—", {}),
    ]:
        with pytest.raises(UserError):
            save_relation_type(admin, name, **options)
