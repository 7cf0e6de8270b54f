import csv
import io
import re
import zipfile

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.browser.test_whole_loop import finish

ABSTRACTS = 40
KEPT_TYPES = ("type", "Disease or Syndrome")


@pytest.fixture
def page(visit, installation, public_data, tiny_settings, write):
    """Real abstracts and the diseases of MeSH, through a run with the tiny models."""
    pubtator = (public_data / "bc5cdr/CDR_TrainingSet.PubTator.txt").read_text("utf-8")
    abstracts = write("some.pubtator", "\n\n".join(pubtator.split("\n\n")[:ABSTRACTS]))
    lines = (public_data / "vocabularies/mesh.tsv").read_text("utf-8").splitlines()
    mesh = write("mesh.tsv", "\n".join(line for line in lines if line.endswith(KEPT_TYPES)))
    installation.run("import_corpus", abstracts, "--name=abstracts")
    installation.run("import_vocabulary", mesh, "--name=MeSH")
    settings = tiny_settings | {"tagger.steps": 0, "encoder.steps": 0, "scorer.crowd": 500}
    settings |= {"review.band_low": 1, "review.band_high": 1, "review.min_chance": 1}
    installation.run("run", *(f"--set={key}={value}" for key, value in settings.items()))
    return visit("lead", "admin")


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def download(page, name="Download"):
    with page.expect_download() as started:
        page.get_by_role("link", name=name).first.click()
    return io.BytesIO(started.value.path().read_bytes())


def listed(page, address):
    page.goto(address)
    return page.locator("td.id").all_inner_texts()


@pytest.mark.once
def test_a_lead_carves_out_approves_maps_repairs_and_releases(page, tmp_path):
    page.goto("/concepts/table/?min_mentions=3")
    page.get_by_label("Keep these filters").fill("frequent")
    click(page, "Make a subset")
    page.get_by_role("link", name="Open in the table").click()
    page.get_by_label("Show mappings to").select_option(label="Mappings to MeSH")
    page.wait_for_url(re.compile(r"offers=\d"))
    table = page.url
    ids = listed(page, table)
    assert len(ids) > 10

    for row in page.locator("[name=concepts]").all()[:5]:
        row.check()
    click(page, "Approve")
    page.get_by_label("Tick this page").check()
    click(page, "Suggest mappings")
    finish(page)
    page.goto("/review/mapping/")
    page.keyboard.press("e")
    expect(page.locator("#last")).to_contain_text("an exact match")
    page.goto(table)
    page.get_by_label("not only the ticked").check()
    click(page, "Accept the suggestions as exact")
    expect(page.get_by_text("exact", exact=True)).to_have_count(len(ids))

    page.get_by_label("Tick this page").check()
    click(page, "Export for review")
    book = openpyxl.load_workbook(download(page))
    header, *rows = book["Review"].rows
    for row, answer in zip(rows[4:7], ("deprecate", "approve", "approve"), strict=True):
        row[[cell.value for cell in header].index("Answer")].value = answer
    book.save(tmp_path / "filled.xlsx")
    page.goto("/review/sheets/")
    page.get_by_label("The filled sheet").set_input_files(tmp_path / "filled.xlsx")
    page.get_by_label("Who filled it in").fill("a clinician")
    click(page, "Preview")
    expect(page.get_by_text("3 ready")).to_be_visible()
    click(page, "Apply the ready and the ticked rows")
    finish(page)
    approved = ids[:4] + ids[5:7]

    page.wait_for_timeout(1000)  # The form's period is in whole seconds.
    since = page.evaluate("new Date().toISOString().slice(0, 19)")
    page.goto(table)
    page.get_by_label("Tick this page").check()
    click(page, "Approve")
    page.goto("/team/repair/")
    page.get_by_label("Person").select_option("lead")
    page.get_by_label("From").fill(since.removesuffix(":00"))
    click(page, "Preview")
    click(page, f"Revert {len(ids) - len(approved)} judgements")
    finish(page)

    page.goto("/runs/")
    page.get_by_label("Redo from").select_option("grouping")
    click(page, "Run")
    finish(page)
    page.goto("/tools/releases/")
    page.get_by_label("Name").fill("checked")
    page.get_by_label("Approved only").check()
    click(page, "Release")
    release = zipfile.ZipFile(download(page))

    def column(file, name):
        [path] = [path for path in release.namelist() if path.endswith(file)]
        lines = [line for line in release.read(path).decode().splitlines() if line[0] != "#"]
        return sorted(row[name] for row in csv.DictReader(lines, delimiter="\t"))

    assert column("tsv/concepts.tsv", "concept_id") == sorted(approved)
    assert column("mappings.sssom.tsv", "subject_id") == sorted(approved)
    assert set(column("tsv/terms.tsv", "checked")) == {"true"}
