import gzip
import io
import json
import tarfile
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.errors import BadFile
from kg.readers.corpora import read_changes, read_corpus
from kg.readers.texts import Citation, Deletion, Text

PUBTATOR = "1|t|Gout.\n1|a|A | in the text.\n1\t0\t4\tGout\tDisease\tD1\n\n2|t|No abstract\n2|a|\n"
PUBMED = """<?xml version="1.0"?><PubmedArticleSet><PubmedArticle><MedlineCitation>
<PMID>7</PMID><Article><ArticleTitle>Ca<sup>2+</sup> in <i>E. coli</i></ArticleTitle><Abstract>
<AbstractText Label="AIM">Is <b>it</b> &lt; 5?</AbstractText>
<AbstractText Label="RESULTS">Yes.</AbstractText></Abstract></Article>
<CommentsCorrectionsList><CommentsCorrections><PMID>8</PMID></CommentsCorrections>
</CommentsCorrectionsList></MedlineCitation></PubmedArticle></PubmedArticleSet>"""


def read(*paths, **options):
    return list(read_corpus(paths, **options))


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: gzip.compress(text.encode()),
        lambda text: f"\n\n{text}".rstrip().encode(),
    ],
)
def test_pubtator_is_read_however_it_was_saved(saved, write):
    assert read(write("corpus.txt", saved(PUBTATOR))) == [
        Text("1", "Gout. A | in the text.", 5),
        Text("2", "No abstract", 11),
    ]


def test_pubmed_keeps_every_section_and_the_text_inside_markup(write):
    expected = [Citation("7", "Ca2+ in E. coli AIM: Is it < 5? RESULTS: Yes.", 15)]
    assert read(write("a.xml", PUBMED)) == expected
    assert read(write("a.xml.gz", gzip.compress(PUBMED.encode()))) == expected


def test_medline_joins_the_lines_of_a_field(write):
    medline = "\nPMID- 7\nTI  - Gout\n      hurts.\nAB  - A - b.\nAU  - X\n\nPMID- 8\nBTI - Flu\n"
    expected = [Citation("7", "Gout hurts. A - b.", 11), Citation("8", "Flu", 3)]
    assert read(write("pubmed-set.txt", medline)) == expected


def test_jats_gives_running_text_without_tables_and_references(write):
    jats = """<!DOCTYPE article SYSTEM "jats.dtd"><article><front><article-meta>
    <article-id pub-id-type="pmc">5</article-id><title-group>
    <article-title>TNF-&alpha;<break/>rises</article-title></title-group>
    <abstract><p>In <italic>vivo</italic>.</p></abstract></article-meta></front><body><sec>
    <label>1</label><title>Results</title><p>It<table-wrap><caption><p>Doses.</p></caption>
    <table><tr><td>9</td></tr></table></table-wrap> rose.</p></sec></body>
    <back><ref-list><title>References</title></ref-list></back></article>"""
    expected = Text("PMC5", "TNF-α rises In vivo.\nResults\nIt rose.\nDoses.", 11)
    assert read(write("a.nxml", jats)) == [expected]


def test_pubmeds_csv_has_titles_alone_and_an_abstract_outranks_other_columns(write):
    table = "PMID,Title,Authors,DOI\n7,# of Gout,X,10.1/a\n"
    assert read(write("csv-set.csv", table)) == [Text("7", "# of Gout", 9)]
    table = "Content,DOI,Abstract,PMID\n#1,10.1/a,Gout.,7\n"
    assert read(write("a.csv", table)) == [Text("7", "Gout.")]


def test_what_pandas_writes_is_read(write):
    expected = [Text("7", "Gout.")]
    assert read(write("a.json", '[\n {"pmid": 7.0, "text": "Gout."}\n]')) == expected
    assert read(write("a.csv", ",pmid,text\n0,7.0,Gout.\n")) == expected


def test_a_million_characters_fit_a_cell(write):
    text = "一种基因。\n" * 200_000 + "完"
    for name, delimiter in (("a.csv", ","), ("a.tsv", "\t")):
        assert read(write(name, f'id{delimiter}text\nCN1{delimiter}"{text}"\n')) == [
            Text("CN1", text)
        ]


def test_xml_entities_are_not_expanded(write):
    secret = write("secret.txt", "hidden")
    declared = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{secret}">]><PubmedArticleSet>'
    [text] = read(
        write("a.xml", PUBMED.replace("<PubmedArticleSet>", declared).replace("Yes", "&e;"))
    )
    assert "hidden" not in text.text


def test_plain_text_is_kept_exactly(write):
    assert read(write("note.txt", "一😀\r\n𠮷 \n")) == [Text("note", "一😀\r\n𠮷 \n")]


def test_folders_and_archives_give_the_same_documents(write, tmp_path):
    files = {
        "a.txt": "First.",
        "sub/b.txt": "Second.",
        "__MACOSX/._a.txt": "\x00",
        ".DS_Store": "\x00",
    }
    with (
        zipfile.ZipFile(tmp_path / "c.zip", "w") as zipped,
        tarfile.open(tmp_path / "c.tgz", "w:gz") as tar,
    ):
        for name, content in files.items():
            zipped.writestr(name, content)
            tar.add(write(f"folder/{name}", content), name)
    for name in ("folder", "c.zip", "c.tgz"):
        assert read(tmp_path / name) == [Text("a", "First."), Text("sub/b", "Second.")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "fine"}\n{"text": ', "a.jsonl, line 2: expected one JSON object"),
        ("a.jsonl", '{"body": "x"}', 'line 1: the object has no "text"'),
        ("a.jsonl", '{"text": ["x"]}', "must be strings"),
        ("a.jsonl", '{"text": "\\ud800"}', "surrogate"),
        ("a.txt", "1|t|Title\n2|a|Abstract\n", "line 2: the abstract of 2 has no title"),
        ("a.txt", "1|t|Title\n1|a|Broken\nover lines\n", "line 3: expected ID|t|title"),
        ("a.txt", "Ménière’s\n".encode() * 9 + b"caf\xe9", "not text in one known"),
        ("a.txt", "gout\nПодагра болезнь".encode("cp1251"), "line 2: not text in one known"),
        ("a.csv", "id,notes\n1,Gout", "no column is named text"),
        ("a.csv", "id,text\n1,Gout, acute", "line 2: 3 columns, not 2"),
        ("a.txt", "PMID- 1\nTI  - A\nstray", "line 3: expected a MEDLINE field"),
        ("a.nxml", "<article><body/></article>", "has no article-meta"),
        ("a.xlsx", "id,text", "damaged or cut short"),
        ("a.xml", PUBMED.replace("Yes", "Подагра").encode("cp1251"), "not text in one known"),
        ("a.xml", PUBMED[:300], "not well-formed XML"),
        ("a.xml", "<other/>", "not PubMed XML"),
        ("a.xml.gz", gzip.compress(PUBMED.encode())[:90], "damaged or cut short"),
        ("a.zip", "not a zip", "damaged"),
        ("a.pdf", "%PDF", "a corpus must be"),
    ],
)
def test_a_bad_file_is_named_with_its_line_and_cause(name, content, message, write):
    with pytest.raises(BadFile) as raised:
        read(write(name, content))
    assert message in str(raised.value) and str(raised.value).startswith(name)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(BadFile, match=r"gone\.txt: No such file"):
        read(tmp_path / "gone.txt")


def test_jsonl_round_trips_any_text(write):
    @settings(derandomize=True, max_examples=60, deadline=None)
    @given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\x00")), min_size=1))
    def check(texts):
        lines = io.StringIO()
        for text in texts:
            print(json.dumps({"id": "x", "text": text}, ensure_ascii=False), file=lines)
        assert [found.text for found in read(write("a.jsonl", lines.getvalue()))] == texts

    check()


def test_bc5cdr_offsets_fit_the_text_as_read(public_data):
    path = public_data / "bc5cdr/CDR_TestSet.PubTator.txt"
    texts = {text.identifier: text.text for text in read(path)}
    rows = [row for line in path.read_text().splitlines() if len(row := line.split("\t")) > 5]
    assert len(texts) == 500 and len(rows) > 9000
    assert all(texts[pmid][int(start) : int(end)] == name for pmid, start, end, name, *_ in rows)


def test_a_real_structured_abstract_is_whole(public_data):
    [text] = read(public_data / "formats/pubmed/pubmed-29768149.xml")
    assert all(f"{label}: " in text.text for label in ("BACKGROUND", "METHODS", "CONCLUSIONS"))


def test_bioc_and_pubtator_give_the_same_corpus(public_data):
    bioc, pubtator = (
        read(public_data / f"bc5cdr/CDR_TestSet.{name}") for name in ("BioC.xml", "PubTator.txt")
    )
    assert bioc == pubtator


def test_nlms_own_files_are_read(public_data):
    found = {path.name: list(read_changes([path])) for path in public_data.glob("formats/pubmed/*")}
    assert all(texts and all(text.identifier for text in texts) for texts in found.values())
    assert found["medline16n0902.xml.gz"][-1] == Deletion("26432306", "")
    assert "The ASTRAL compendium provides" in found["pubmed_result2.txt"][0].text
    [article] = found["pone.0046493.nxml"]
    assert article.identifier == "PMC3460867" and "\nIntroduction\n" in article.text
