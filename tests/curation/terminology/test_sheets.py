import io

import openpyxl
import pytest
from django.core.exceptions import PermissionDenied

from curation.models import Judgement
from curation.sheets import applying, reading, writing
from curation.synonyms import edits
from kg import jobs
from kg.errors import UserError
from mlpipeline.mapping import create_suggesting
from tests import marked_graphs
from tests.curation.terminology.clinic import DRUG, facts, import_icd, publish, status
from tests.graphs import answer, concept, groups

pytestmark = pytest.mark.usefixtures("graph")


@pytest.fixture
def exported(curator, tmp_path):
    def export(queue=""):
        job = writing.create_sheet(curator, queue, 100)
        job.arguments["output"] = str(tmp_path / "review.xlsx")
        jobs.execute(job)
        return openpyxl.load_workbook(tmp_path / "review.xlsx")

    return export


def fill(book, about, **cells):
    """In the row whose second or fifth column is `about`."""
    header, *rows = book["Review"].rows
    [row] = [row for row in rows if about in (row[1].value, row[4].value)]
    for name, value in cells.items():
        row[[cell.value for cell in header].index(name.replace("_", " "))].value = value


def upload(user, book):
    book.save(file := io.BytesIO())
    return reading.read_sheet(user, file, "review.xlsx", "a clinician")


def states(user, sheet):
    return {line.about: line.state for line in applying.preview(user, sheet)}


def apply(user, sheet, despite=()):
    return jobs.execute(applying.create_applying(user, sheet, despite))


def test_a_round_trip_previews_applies_and_does_nothing_twice(curator, colleague, exported):
    book = exported()
    fill(book, "gout", Answer=" Approve ", New_definition="Urate.", Comment="Classic.")
    fill(book, "mumps", Answer="deprecate", Replaced_by="Grippe")
    fill(book, "flu", Answer="approve")
    fill(book, "arthritis", Answer="yes please")
    edits.add_term(colleague, concept("flu"), "influenza")
    sheet = upload(curator, book)
    assert states(curator, sheet) == {
        "gout": "ready",
        "flu": "changed meanwhile",
        "mumps": "ready",
        "arthritis": "faulty",
    }
    assert Judgement.objects.count() == 1
    with pytest.raises(PermissionDenied):
        applying.preview(colleague, sheet)
    assert apply(curator, sheet) == {"applied": 2, "skipped": 2, "notes": []}
    assert list(map(status, ["gout", "mumps", "flu"])) == ["approved", "deprecated", "candidate"]
    assert (
        facts("gout").definition == "Urate." and Judgement.objects.last().reviewer == "a clinician"
    )
    again = upload(curator, book)
    assert (
        apply(curator, again)["applied"] == 0
        and states(curator, again)["gout"] == "recorded already"
    )


def test_a_changed_row_is_applied_only_as_it_was_previewed(curator, exported):
    fill(book := exported(), "flu", Answer="approve")
    edits.add_term(curator, concept("flu"), "influenza")
    [seen] = applying.preview(curator, sheet := upload(curator, book))
    edits.add_term(curator, concept("flu"), "common cold")
    assert apply(curator, sheet, [seen.key])["applied"] == 0
    [seen] = applying.preview(curator, sheet)
    assert apply(curator, sheet, [seen.key])["applied"] == 1 and status("flu") == "approved"


def test_a_sheet_as_people_leave_it_reads_the_same(curator, exported):
    fill(book := exported(), "gout", Answer="approve")
    sheet = book["Review"]
    sheet.title = "Sheet 1"
    sheet.insert_cols(1)
    sheet.delete_rows(3)
    for cell in sheet[1]:
        cell.value = cell.value and f" {cell.value.upper()}"
    sheet.insert_rows(1, 2)
    sheet["A1"], book.active = "Reviewed on Monday", 1
    assert states(curator, upload(curator, book)) == {"gout": "ready"}


@pytest.mark.parametrize("content", [b"", b"Id,Answer\nTL:1,approve\n", b"PK\x03\x04 cut off"])
def test_what_is_no_workbook_is_refused(curator, content):
    with pytest.raises(UserError, match="Save it as an Excel workbook"):
        reading.read_sheet(curator, io.BytesIO(content), "review.csv", "a clinician")


def test_terms_stay_text(curator, exported):
    publish([["=SUM(A1)"], ["SEPT2"], ["1E5"], ["bell\x07"]])
    cells = [row[1] for row in exported()["Review"].iter_rows(min_row=2)]
    assert {cell.value for cell in cells} == {"=SUM(A1)", "SEPT2", "1E5", "bell "}
    assert {cell.data_type for cell in cells} == {"s"}


def test_pairs_come_back_as_answers_unless_they_were_settled_meanwhile(
    curator, colleague, exported
):
    book = exported("synonym")
    for text in ("gout", "flu"):
        fill(book, text, Answer="same")
    answer(colleague, "flu", "different", "mumps")
    sheet = upload(curator, book)
    assert sorted(states(curator, sheet).values()) == ["changed meanwhile", "ready"]
    apply(curator, sheet)
    assert ["arthritis", "gout", "podagra"] in groups() and ["mumps"] in groups()


def test_the_other_queues_come_back_with_their_details(curator, exported, write, tmp_path):
    marked_graphs.add_texts(tmp_path)
    marked_graphs.publish_marked()
    jobs.execute(create_suggesting(import_icd(write), [concept("heparin")], curator))
    for queue, about, cells in [
        ("boundary", marked_graphs.SHORT, {"Answer": "the longer"}),
        ("term", "zorbex", {"Answer": "a term", "Type": DRUG}),
        ("mapping", "heparin", {"Answer": "the entry is broader", "Entry_id": "B26"}),
    ]:
        fill(book := exported(queue), about, **cells)
        assert apply(curator, upload(curator, book))["applied"] == 1
    assert marked_graphs.marks(2) == [marked_graphs.LONG, "apoptosis", "zorbex", "heparin"]
    assert [each[1:3] for each in facts("heparin").mappings] == [("broader", "B26")]
