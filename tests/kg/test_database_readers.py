import json

import pytest
from django.core.exceptions import PermissionDenied

from kg.errors import BadFile, UserError
from kg.graph.members import Member, summarise
from kg.models import SemanticType
from kg.readers import reports
from kg.readers.vocabularies import read_vocabulary
from kg.readers.vocabularies.databases import protein_names
from kg.readers.vocabularies.entries import Choices
from kg.types.editing import save_type
from kg.types.scheme import BUILT_IN, UMLS_TYPES

ATOMS = [
    ("C0000001", "ENG", "S", "MSH", "PM", "Failure, Renal", "N"),
    ("C0000001", "ENG", "S", "NCI", "SY", "Kidney failure", "N"),
    ("C0000001", "ENG", "P", "MSH", "MH", "Renal failure", "N"),
    ("C0000001", "ENG", "S", "MSH", "ET", "Old name", "O"),
    ("C0000001", "FRE", "P", "MSHFRE", "MH", "Insuffisance rénale", "N"),
    ("C0000002", "ENG", "P", "MSH", "MH", "Tuesday", "N"),
]
TYPES = "C0000001|T047|B2|Disease or Syndrome|AT1||\nC0000002|T079|A2|Temporal Concept|AT2||\n"


@pytest.fixture
def release(write):
    names = "".join(
        f"{cui}|{language}|{status}|L1|PF|S1|Y|A1||||{source}|{kind}|1|{text}|0|{suppressed}||\n"
        for cui, language, status, source, kind, text, suppressed in ATOMS
    )
    return [write("META/MRCONSO.RRF", names), write("META/MRSTY.RRF", TYPES)]


def names(paths, **choices):
    return [entry.text for entry in read_vocabulary(paths, Choices(**choices))]


def test_umls_gives_natural_names_of_bios_types_and_counts_the_rest(release):
    with reports.collecting() as report:
        entries = list(read_vocabulary(release))
    assert entries == [
        ("UMLS:C0000001", name, "Disease or Syndrome")
        for name in ("Renal failure", "Kidney failure")
    ]
    assert report.skipped == dict.fromkeys(
        ["other term type", "obsolete or suppressed", "other language", "no BIOS type"], 1
    )


def test_umls_sources_and_term_types_can_be_chosen(release):
    assert names(release, sources={"NCI"}) == ["Kidney failure"]
    assert names(release, term_types={"PM"}) == ["Failure, Renal"]
    assert names(release, all_types=True)[-1] == "Tuesday"
    with pytest.raises(BadFile, match="no source MESH; it has MSH, MSHFRE, NCI"):
        names(release, sources={"MESH"})
    with pytest.raises(BadFile, match="together"):
        names(release[1:])


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "# Fields:\n# DiseaseName\tDiseaseID\tParentIDs\tSynonyms\n#\n"
            "Gout\tMESH:D1\tMESH:D2\tPodagra|Gouts\n",
            ("MESH:D1", ["Gout", "Podagra", "Gouts"], "Disease or Syndrome"),
        ),
        (
            "hgnc_id\tsymbol\tname\tstatus\talias_symbol\nHGNC:1\tSEPT2\tseptin 2\tApproved\t"
            '"NEDD5|DIFF6"\nHGNC:2\tOLD\tgone\tEntry Withdrawn\t\n',
            ("HGNC:1", ["SEPT2", "septin 2", "NEDD5", "DIFF6"], "Gene"),
        ),
        (
            "Entry\tEntry Name\tProtein names\nP00001\tX_HUMAN\tRenin (EC 3.4.23.15) (Tonin)\n",
            ("UniProtKB:P00001", ["Renin", "Tonin"], "Protein"),
        ),
    ],
    ids=["ctd", "hgnc", "uniprot"],
)
def test_a_database_table_is_known_by_its_header(write, content, expected):
    code, texts, type_ = expected
    found = list(read_vocabulary([write("download.txt", content)]))
    assert found == [(code, text, type_) for text in texts]


def test_a_proteins_names_keep_their_own_brackets_and_leave_out_its_parts():
    cell = "Na(+) pump (Poly(A) enzyme) (Fragment) [Cleaved into: Part (P1)]"
    assert protein_names(cell) == ["Na(+) pump", "Poly(A) enzyme"]


def test_an_ontology_reads_the_same_as_obo_and_as_json(public_data):
    as_obo, as_json = (
        set(read_vocabulary([public_data / f"formats/obo/DO_cancer_slim.{suffix}"]))
        for suffix in ("obo", "json")
    )
    assert as_obo == as_json and len(as_obo) > 500


def test_json_that_is_no_graph_is_refused(write):
    with pytest.raises(BadFile, match="not an OBO Graph"):
        names([write("a.json", json.dumps({"graphs": [7]}))])


@pytest.mark.django_db
def test_the_bios_types_are_installed_and_map_real_umls_types(public_data):
    lines = (public_data / "vocabularies/SemanticTypes_2018AB.txt").read_text().splitlines()
    real = dict(line.split("|")[1:] for line in lines)
    assert {code: name for code, (name, _) in UMLS_TYPES.items()}.items() <= real.items()
    assert len(BUILT_IN.keys() - {"Gene", "Protein"}) == 18
    assert set(BUILT_IN) <= set(SemanticType.objects.values_list("name", flat=True))


def test_a_curator_adds_a_type_and_only_an_admin_moves_one(curator, admin):
    assert save_type(curator, " Cell  line ", "Anatomy").path == ["Anatomy", "Cell line"]
    with pytest.raises(PermissionDenied):
        save_type(curator, "cell line")
    with pytest.raises(UserError, match="no broader type itself"):
        save_type(admin, "HeLa", "Cell line")
    assert save_type(admin, "cell line").path == ["Cell line"]


def test_a_concept_has_each_type_with_a_third_of_all_its_predictions():
    members = [
        Member(1, "a", 1, type_votes={"Drug\tAntibiotic": 3, "Sign": 2}),
        Member(2, "b", 1, type_votes={"Drug": 1, "Device": 3}),
    ]
    summary = summarise(members)
    assert (summary.types, summary.finer_types) == (["Drug", "Device"], ["Antibiotic"])
    members[0].listed_types = {"Sign": 1}
    assert summarise(members).types == ["Sign"]
