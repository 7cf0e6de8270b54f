import io
import json
import random
import zipfile
from contextlib import suppress
from datetime import date, datetime

import openpyxl
import pytest

from kg.errors import BadFile, UserError
from kg.readers import reports
from kg.readers.corpora import read_corpus
from kg.readers.unpacking import read_all
from patents import numbers
from patents.codes import EXCLUDED, NOT_KEPT, UNCODED, CodeFilter, codes_in, filter_options
from patents.readers import read_patents
from patents.readers.records import Facts, Patent, cleaned
from patents.readers.string_db import read_links
from tests.patents import samples

KIT = Facts("CN201810000001", date(2019, 2, 13), "试剂盒", "7", ("甲", "乙"), ("A61K", "C12Q1/68"))
TABLES = {
    "lens": (
        "#,Kind,Display Key,Publication Date,Application Number,Application Date,Title,Abstract,"
        "Applicants,Owners,Simple Family Members,IPCR Classifications\n"
        "1,A,CN 109000001 A,2019-02-13,CN 201810000001 A,2018-01-01,试剂盒,检测基因。,"
        "甲;;乙,丙,9;;7,C12Q1/68;;A61K"
    ),
    "incopat": (
        "序号,标题 (英文),标题 (中文),摘要 (中文),申请人,"
        "公开（公告）号,公开（公告）日,申请号,IPC,简单同族ID\n"
        "1,Kit,试剂盒,检测基因。,甲; 乙,CN109000001A,2019/2/13,CN201810000001.4,C12Q1/68; A61K,7"
    ),
    "patsnap": (
        "公开(公告)号\t标题\t摘要\t权利要求\t[标]原始申请(专利权)人\t当前申请(专利权)人\t"
        "公开(公告)日\t申请号\tIPC分类号\t简单同族编号\n"
        "CN109000001A\t试剂盒\t检测基因。\t-\t-\t甲 | 乙\t20190213\t2018100000014\t"
        "C12Q 1/68 (2018.01) | A61K\t7"
    ),
}


def only(path):
    [found] = read_patents([path])
    return found


def test_a_saved_page_gives_clean_text_and_its_own_facts(write):
    found = only(write("page.html", samples.PAGE))
    assert found.identifier == "CN109000001B" and found.title_length == 5
    assert found.text == (
        "一种试剂盒 检测BRCA1基因的试剂盒。\n1.一种试剂盒，包括：\n引物。\n"
        "技术领域\n用real time PCR测CO2。"
    )
    assert found.facts == Facts(
        "CN201810000001", date(2020, 5, 17), "一种试剂盒", "555", ("Maker Ltd",), ("C12Q1/68",)
    )


def test_a_translated_page_gives_each_sentence_once(write):
    both = '<span><span class="google-src-text">引物。</span>Primers.</span>'
    text = only(write("page.html", samples.PAGE.replace("引物。", both))).text
    assert "Primers." in text and "引物" not in text


def test_real_files_of_google_patents(public_data):
    row, page = read_patents([public_data / "formats/google_patents"])
    assert (row.identifier, row.text, row.facts.date) == ("EP3502051A1", "", date(2019, 6, 26))
    assert len(row.facts.assignees) == 2
    assert (page.identifier, page.fullness, page.facts.family) == ("CN104154208B", 7, "50980457")
    assert page.facts.date == date(2017, 5, 17) and "F16C33/58" in page.facts.codes
    assert "\n\n" not in page.text and page.text.count(" ") == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16"])
@pytest.mark.parametrize("tool", TABLES)
def test_each_tools_table_gives_the_same_patent(tool, encoding, write):
    path = write("export.csv", TABLES[tool].encode(encoding))
    assert only(path) == Patent("CN109000001A", "试剂盒 检测基因。", 3, KIT, 1)
    assert list(read_corpus([path])) == [only(path)]


def test_a_workbook_in_an_archive(write):
    book, sheet, packed = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    header, row = (line.split(",") for line in TABLES["incopat"].split("\n"))
    for cells in (["检索结果"], header, [*row[:6], datetime(2019, 2, 13), *row[7:9], 7]):
        book.active.append(cells)
    book.save(sheet)
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("export.xlsx", sheet.getvalue())
        archive.writestr("page_files/frame.html", "<html></html>")
    with reports.collecting() as report:
        assert only(write("all.zip", packed.getvalue())).facts == KIT
    assert report.skipped == {"files that are not patents": 1}


def test_lens_records_are_read_in_their_own_language(write):
    record = {
        **{"jurisdiction": "CN", "doc_number": "109000001", "kind": "A"},
        "date_published": "2019-02-13",
        "abstract": [{"text": "Tests.", "lang": "en"}, {"text": "检测基因。", "lang": "zh"}],
        "claims": [{"claims": [{"claim_text": ["一。"]}, {"claim_text": ["二。"]}], "lang": "zh"}],
        "families": {"simple_family": {"members": [{"lens_id": "9"}, {"lens_id": "7"}]}},
        "biblio": {
            "application_reference": {"doc_number": "201810000001"},
            "invention_title": [{"text": "试剂盒", "lang": "zh"}],
            "parties": {"applicants": [{"extracted_name": {"value": name}} for name in "甲乙"]},
            "classifications_ipcr": {"classifications": [{"symbol": c} for c in KIT.codes]},
        },
    }
    for name, content in (("a.jsonl", record), ("b.json", {"total": 1, "data": [record]})):
        found = only(write(name, json.dumps(content)))
        assert (found.text, found.facts) == ("试剂盒 检测基因。\n一。\n二。", KIT)


def test_search_results_have_facts_and_no_text(write):
    found = only(write("gp-search.csv", samples.SEARCH_RESULTS))
    assert (found.identifier, found.text, found.facts.title) == ("CN109000002A", "", "A kit")
    assert found.facts.assignees == ("Maker, Inc.", "Some University")


def test_the_whole_column_tells_the_day_from_the_month(write):
    rows = "number,date\nEP1000001A1,01/02/2019\nEP1000002A1,13/02/2019"
    assert [p.facts.date.month for p in read_patents([write("a.csv", rows)])] == [2, 2]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.csv",
            "number,date\nEP1000001A1,01/02/2019",
            "line 2: the date '01/02/2019' is unclear",
        ),
        ("a.csv", "number,title\n,A kit", "line 2: a patent has no publication number"),
        ("a.csv", "number,title\nEP1000001A1,A kit, new", "line 2: 3 columns, not 2"),
        ("a.csv", "name,title\nx,y", "no column is named publication number"),
        ("a.jsonl", '{"number": "EP1000001A1", "claims": {}}', '"claims" must be text'),
        ("a.jsonl", '{"number": "EP1000001A1", "family": "\\u0000"}', "null character"),
        ("a.html", samples.PAGE[:900], "cut short"),
        ("a.html", "<html>Not found</html>", "not a page of Google Patents"),
        ("notes.txt", "A kit.", "named by its publication number"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(name, content, message, write):
    with pytest.raises(BadFile, match=message):
        only(write(name, content))


def test_damaged_files_are_read_or_refused(write):
    chance, read = random.Random(0), 0
    files = {"a.html": samples.PAGE, "a.csv": TABLES["lens"], "a.jsonl": samples.jsonl()}
    for name, content in files.items():
        for _ in range(60):
            cut = chance.randrange(len(content))
            damaged = (
                content[:cut] + chance.choice('<>",{[\n') + content[cut + chance.randrange(9) :]
            )
            with suppress(BadFile):
                read += bool(list(read_patents([write(name, damaged)])))
    assert 60 < read < 180


@pytest.mark.parametrize(
    "content", ["id,date,text\nAB12345,2019,a  b", "publication number,text\nEP1000001A1,a  b"]
)
def test_other_tables_of_documents_stay_as_written(content, write):
    [found] = read_corpus([write("a.csv", content)])
    assert found.text == "a  b" and not isinstance(found, Patent)


def test_cleaning_keeps_the_spaces_of_latin_text():
    assert (
        cleaned(" 检 测\u3000IFN  gamma 的\u200b量 。\r\n \n\n下一行")
        == "检测IFN gamma的量。\n下一行"
    )
    english = "The disease called 痛风 in Chinese is known as gout in English."
    assert cleaned(english) == english


@pytest.mark.parametrize(
    ("name", "number"),
    [
        ("US-2019123456-A1", "US20190123456A1"),
        ("US 7,302,680 B2", "US7302680B2"),
        ("HG-9-2017-04-12-CN104017020B-plain", "CN104017020B"),
        ("saved/patent_EP-3502051-A1_full", "EP3502051A1"),
        ("26583456", "26583456"),
    ],
)
def test_numbers_have_one_spelling(name, number):
    assert numbers.number_in(name) == number


def test_only_sure_signs_join_two_publications():
    assert numbers.stem("CN104154208A") == numbers.stem("CN104154208B")
    for a, b in (("CN1234567A", "CN1234567C"), ("JP2500000A", "JP2500000B2")):
        assert numbers.stem(a) != numbers.stem(b)
    keys = {
        numbers.application_key("US1234567B2", n) for n in ("US14/123,456", "US 201414123456 A")
    }
    assert keys == {"US14123456"}
    assert numbers.application_key("CN104154208A", "2.01410E+11") == ""


@pytest.mark.parametrize(
    ("codes", "objection"),
    [("A61K38/00", ""), ("A61K38/00 A23L1/00", EXCLUDED), ("C12M1/00", NOT_KEPT), ("", UNCODED)],
)
def test_the_filter_excludes_first_and_then_keeps(codes, objection):
    assert CodeFilter.parse(**filter_options("BC")).objection(codes_in(codes)) == objection


def test_a_filter_may_name_a_group():
    codes = ["C12N1/20", "C12N15/11", "C12Q1/6886", "C12Q1/70"]
    for keep, kept in (("c12n1", [0]), ("C12N 15/00", [1]), ("C12Q1/68", [2]), ("C", [0, 1, 2, 3])):
        wanted = CodeFilter.parse(keep)
        assert [n for n, code in enumerate(codes) if not wanted.objection([code])] == kept
    assert not CodeFilter.parse(**filter_options("HG")).objection(["C12M1/00"])
    with pytest.raises(UserError, match="'GENES' is not an IPC code"):
        filter_options(keep="A61, genes")


def test_string_tables_give_their_text_mining_links(write, public_data):
    by_api = "preferredName_A\tpreferredName_B\tscore\ttscore\nA\tB\t0.9\t0.5\nA\tC\t0.9\t0"
    assert list(read_all([write("a.tsv", by_api)], read_links)) == [("A", "B", 0.5)]
    real = list(read_all([public_data / "formats/string"], read_links))
    assert len(real) == 19 and ("BRCA1", "E2F1", 0.183) in real
