import pytest

from kg.errors import BadFile
from kg.readers.vocabularies import read_vocabulary
from kg.readers.vocabularies.entries import Entry

EXPECTED = [Entry("D1", "Injury, Abdominal", "Injury"), Entry("D2", "NA", "Chemical")]
OBO = """format-version: 1.2

[Term]
id: HP:1
name: Gout
synonym: "Podagra" EXACT []
synonym: "Arthritis" BROAD []

[Term]
id: HP:2
name: obsolete Goutiness
is_obsolete: true

[Typedef]
id: part_of
name: part of
"""


def read(path):
    return list(read_vocabulary([path]))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("v.tsv", "id\tterm\ttype\nD1\tInjury, Abdominal\tInjury\nD2\tNA\tChemical\n"),
        ("v.tsv", 'id\tterm\ttype\nD1\t"Injury,\nAbdominal"\tInjury\n"D2"\tNA\tChemical'),
        ("v.csv", 'id,term,type\nD1,"Injury, Abdominal",Injury\nD2,NA,Chemical'),
        (
            "v.csv",
            "\ufeffID;Name;Category\r\nD1;Injury, Abdominal;Injury\r\n;;\r\nD2;NA;Chemical\r\n",
        ),
        (
            "v.txt",
            "My list\n\nType\tTerm\tCode\nInjury\t Injury,  Abdominal \tD1\nChemical\tNA\tD2\n",
        ),
        (
            "v.csv",
            "id\tterm\ttype\nD1\tInjury, Abdominal\tInjury\nid\tterm\ttype\nD2\tNA\tChemical",
        ),
    ],
)
def test_a_table_is_read_however_it_was_saved(name, content, write):
    assert read(write(name, content)) == EXPECTED


def test_a_synonyms_column_shares_its_rows_id(write):
    path = write(
        "v.tsv", "# Fields:\n# DiseaseName\tDiseaseID\tSynonyms\n#\nGout\tD1\tPodagra|Gouts\n"
    )
    assert [entry[:2] for entry in read(path)] == [("D1", n) for n in ("Gout", "Podagra", "Gouts")]


def test_a_plain_list_has_no_ids(write):
    assert read(write("v.txt", "gout\nInjury, Abdominal\n")) == [
        Entry("", "gout", ""),
        Entry("", "Injury, Abdominal", ""),
    ]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_obo_gives_names_and_exact_synonyms_of_current_terms(ending, write):
    path = write("v.obo", OBO.replace("\n", ending))
    assert read(path) == [Entry("HP:1", "Gout", ""), Entry("HP:1", "Podagra", "")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.csv", "id,term\nD1,Injury, Abdominal\n", "line 2: 3 columns, not 2"),
        ("v.csv", 'id,term\nD1,gout\nD2,"open\nD3,x\n', "line 3: a quotation mark is unmatched"),
        ("v.tsv", 'id\tterm\nD1\t"open\nD2\tgout"\n', "line 2: a quotation mark is unmatched"),
        ("v.tsv", "id\ttype\n" + "D1\tDisease\n" * 30, "line 1: the header names no column"),
        ("v.csv", "id,term\nD1,\n", "line 2: the term is missing"),
        ("v.tsv", "gout\tpodagra\nmumps\tparotitis\n", "add a header line"),
        ("v.obo", OBO.replace("EXACT []", "EXACTLY"), "line 6: not valid OBO"),
        ("v.xml", "<?xml version='1.0'?>", "must be CSV, TSV, xlsx, OBO"),
        ("v.csv", "id,term\nG1,2-Sep\n", "line 2: a spreadsheet made the date '2-Sep'"),
    ],
)
def test_a_bad_file_is_named_with_its_line_and_cause(name, content, message, write):
    with pytest.raises(BadFile) as raised:
        read(write(name, content))
    assert message in str(raised.value) and str(raised.value).startswith(name)


def test_a_real_dictionary_without_a_header_is_read(public_data):
    entries = read(public_data / "vocabularies/dict_core.txt")
    assert len(entries) == 2482
    assert {entry.semantic_type for entry in entries} == {"Chemical", "Disease"}
