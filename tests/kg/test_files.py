"""The reading path that all importers share: encodings, workbooks, archives and limits."""

import csv
import gzip
import io
import tarfile
import zipfile
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.errors import BadFile
from kg.readers import files, reports
from kg.readers.corpora import read_corpus
from kg.readers.document_tables import read_document_table
from kg.readers.texts import Text
from kg.readers.vocabularies import read_vocabulary
from tests.samples import pubmed_xml

WESTERN = ["Sjögren’s syndrome", "Ménière disease – 5 µg"]
CHINESE = ["干扰素γ基因", "一种用于治疗乳腺癌的药物组合物及其制备方法", "系统性红斑狼疮"]
LITERAL = ["NA", "NULL", "SEPT2", "1E5", "007", "TRUE"]
SEEDED = settings(derandomize=True, max_examples=60, deadline=None)


def terms(path):
    return [entry.text for entry in read_vocabulary([path])]


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def zipped(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize("padding", [0, 20_000])
@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        *((name, WESTERN + CHINESE) for name in ("utf-8", "utf-8-sig", "utf-16")),
        ("cp1252", WESTERN),
        ("gb18030", CHINESE),
    ],
)
def test_the_encoding_is_told_wherever_the_first_accent_is(encoding, names, padding, write):
    written = ["gout"] * padding + names + LITERAL
    assert terms(write("v.tsv", "\r\n".join(["term", *written]).encode(encoding))) == written
    saved = pubmed_xml(dict(enumerate(names))).encode(encoding)
    assert [text.text for text in read_corpus([write("a.xml", saved)])] == names


def test_a_long_line_of_chinese_is_not_misread_where_its_sample_is_cut(write):
    for encoding in ("utf-8", "gb18030"):
        for shift in range(3):
            text = "a" * shift + "一种治疗乳腺癌的药物。" * 20_000
            assert next(read_corpus([write("a.txt", text.encode(encoding))])).text == text


def test_a_workbook_keeps_terms_as_written_and_reports_its_other_sheets(write):
    rows = [["Our list"], [], ["ID", "Term"], *([n, name] for n, name in enumerate(LITERAL))]
    with reports.collecting() as report:
        entries = list(read_vocabulary([write("v.xlsx", workbook(rows, [["notes"]]))]))
    assert [entry[:2] for entry in entries] == [(str(n), name) for n, name in enumerate(LITERAL)]
    assert report.skipped == {"the sheet 'Sheet2'": 1}
    with pytest.raises(BadFile, match="line 2: a spreadsheet made the date '2026-09-02'"):
        terms(write("v.xlsx", workbook([["term"], [datetime(2026, 9, 2)]])))


def test_any_text_survives_any_table(write):
    letters = st.sampled_from([*"ab ,;\"'#=\n|é癌😀"])
    cells = st.text(letters, min_size=1).map(lambda text: f"x{text}".strip())

    @SEEDED
    @given(
        st.lists(cells, min_size=1), st.sampled_from(",;\t"), st.sampled_from(["utf-8", "utf-16"])
    )
    def check(texts, delimiter, encoding):
        rows = [("id", "text"), *((f"d{n}", text) for n, text in enumerate(texts))]
        csv.writer(table := io.StringIO(), delimiter=delimiter).writerows(rows)
        for name, saved in (
            ("a.csv", table.getvalue().encode(encoding)),
            ("a.xlsx", workbook(rows)),
        ):
            assert list(read_corpus([write(name, saved)])) == [Text(*row) for row in rows[1:]]

    check()


@pytest.mark.parametrize(
    "dates",
    [
        ("2016-04-13", "2016年4月5日"),
        ("13/04/2016", "5.4.2016"),
        ("4/13/16", "4/5/16 0:00"),
        ("13-Apr-2016", "April 5th, 2016"),
    ],
)
def test_dates_are_read_as_their_column_spells_them(dates, write):
    table = write("d.tsv", "id\tdate\na\t{}\nb\t{}\nc\t\n".format(*dates))
    assert [row.date for row in read_document_table(table)] == ["2016-04-13", "2016-04-05", ""]


@pytest.mark.parametrize("dates", [("1/1/2016", "4/5/2016"), ("2016-04-13", "soon")])
def test_an_unclear_date_is_named(dates, write):
    with pytest.raises(BadFile, match=f"line 3: the date '{dates[1]}' is unclear"):
        read_document_table(write("d.tsv", "id\tdate\na\t{}\nb\t{}\n".format(*dates)))


def test_archives_nest_to_a_limit_and_attachments_are_reported(write):
    packed = zipped(**{"a.txt.gz": gzip.compress(b"Gout."), "figure.JPG": b"\xff\xd8"})
    for _ in range(2):
        packed = zipped(**{"inner.zip": packed})
    with reports.collecting() as report:
        assert list(read_corpus([write("c.zip", packed)])) == [Text("a", "Gout.")]
    assert report.skipped == {".jpg files": 1}
    with pytest.raises(BadFile, match="nested over 3 deep"):
        list(read_corpus([write("c.zip", zipped(**{"inner.zip": packed}))]))


def test_an_archive_writes_nothing_and_follows_no_link(write, tmp_path):
    secret, outside = write("secret.txt", "hidden"), tmp_path / "outside.txt"
    with tarfile.open(tmp_path / "c.tar", "w") as tar:
        link, escaping = tarfile.TarInfo("link.txt"), tarfile.TarInfo(str(outside))
        link.type, link.linkname, escaping.size = tarfile.SYMTYPE, secret, 5
        tar.addfile(link)
        tar.addfile(escaping, io.BytesIO(b"Gout."))
    assert [text.text for text in read_corpus([tmp_path / "c.tar"])] == ["Gout."]
    assert not outside.exists()


def test_what_unpacks_to_too_much_is_refused(write, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "FREE_BYTES", 2**20)
    flood = b"\n" * 2**22
    with tarfile.open(tmp_path / "a.tgz", "w:gz") as tar:
        tar.add(write("flood.txt", flood), "flood.txt")
    parts = {f"{n}.jsonl.gz": gzip.compress(flood[: 2**19]) for n in range(8)}
    packed = {"a.txt.gz": gzip.compress(flood), "a.zip": zipped(a=flood), "b.zip": zipped(**parts)}
    packed["a.xlsx"] = packed["a.zip"]
    for path in [tmp_path / "a.tgz", *(write(name, content) for name, content in packed.items())]:
        with pytest.raises(BadFile, match="unpacks to over 1 MB"):
            list(read_corpus([path]))


def test_entities_that_a_file_declares_stay_unexpanded(write):
    declared = '<!DOCTYPE x [<!ENTITY e "expanded">]>'
    bioc = "<collection><document><id>1</id><passage><offset>0</offset><text>&e;</text>"
    jats = "<article><front><article-meta/></front><body><p>&e;</p></body></article>"
    for body in (f"{bioc}</passage></document></collection>", jats, pubmed_xml({1: "&e;"})[21:]):
        assert [text.text for text in read_corpus([write("a.xml", declared + body)])] == ["&e;"]
