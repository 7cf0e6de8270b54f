import csv
import io
import json
import zipfile

from playwright.sync_api import expect

CARD = "#deck .card:visible"


def finish(page):
    expect(page.locator("#job-status")).to_have_text("finished", timeout=180_000)


def run(page, settings):
    page.get_by_role("link", name="Runs", exact=True).click()
    page.get_by_text("Settings", exact=True).click()
    for key, value in settings.items():
        page.get_by_label("Find a setting").fill(key)
        field = page.get_by_label(key, exact=True)
        if isinstance(value, bool):
            field.select_option(str(value).lower())
        else:
            field.fill(str(value))
    page.get_by_role("button", name="Run", exact=True).click()
    finish(page)


def export(page, button, name):
    page.get_by_role("link", name="Export", exact=True).click()
    page.get_by_role("button", name=button).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    return zipfile.ZipFile(download.value.path()).read(name).decode()


def concept_ids(page):
    rows = csv.DictReader(
        io.StringIO(export(page, "Export the graph", "terms.tsv")), delimiter="\t"
    )
    return {row["term"]: row["concept_id"] for row in rows}


def shown(page):
    return page.locator(f"{CARD} h2").all_inner_texts()


def answer(page, key):
    pair = shown(page)
    page.keyboard.press(key)
    expect(page.locator("#last")).to_contain_text(f"Saved: {' · '.join(pair)}")
    return pair


def test_from_upload_to_feedback_through_a_rerun(visit, sample_files, tiny_settings):
    page = visit("lead", "admin")
    for kind, path in zip(("corpus", "vocabulary"), sample_files, strict=True):
        page.get_by_role("link", name="Sources", exact=True).click()
        form = page.get_by_role("form", name=f"Import a {kind}")
        form.get_by_label("Files").set_input_files(path)
        form.get_by_label("Name").fill(kind)
        form.get_by_role("button", name="Preview").click()
        expect(page.locator("#first-rows")).to_be_visible(timeout=60_000)
        page.get_by_role("button", name="Import", exact=True).click()
        expect(page.get_by_text("brings this into the graph")).to_be_visible(timeout=60_000)
    run(page, tiny_settings | {"review.audit_size": 0})
    expect(page.locator("#losses svg").first).to_be_visible()

    page.get_by_role("link", name="Review synonym pairs").click()
    page.wait_for_load_state()
    mistaken = answer(page, "d")
    page.keyboard.press("z")
    expect(page.locator("#last")).to_contain_text("Undone")
    assert shown(page) == mistaken
    page.keyboard.press("c")
    page.keyboard.type("sounds dubious\n")
    accepted = answer(page, "s")

    page.context.set_offline(True)
    unsaved = shown(page)
    page.keyboard.press("d")
    expect(page.locator("#problem")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    expect(page.locator("#deck:not([inert])")).to_be_visible()
    rejected = answer(page, "d")
    assert rejected == unsaved

    before = concept_ids(page)
    assert len({before[term] for term in accepted}) == 1
    assert len({before[term] for term in rejected}) == 2
    page.get_by_role("link", name="Runs", exact=True).click()
    expect(page.locator("#plan")).to_contain_text("Nothing has changed")
    page.get_by_label("Redo from").select_option("grouping")
    expect(page.locator("#plan .tag")).to_have_count(15)
    page.get_by_role("button", name="Run", exact=True).click()
    finish(page)
    assert concept_ids(page) == before
    page.goto("/runs/versions/")
    page.get_by_role("button", name="Roll back").click()
    finish(page)
    assert concept_ids(page) == before
    feedback = map(json.loads, export(page, "Export feedback", "synonym_pairs.jsonl").splitlines())
    assert [([r["term1"], r["term2"]], r["label"], r["comment"]) for r in feedback] == [
        (accepted, 1, "sounds dubious"),
        (rejected, 0, ""),
    ]

    page.goto("/review/")
    page.keyboard.press("g")
    expect(page.locator("#neighbours .current")).to_be_visible()
    rows = page.locator("#neighbours tr").count()
    for key in ("u", "r", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text(f"Answers saved: {rows}.")).to_be_visible()
