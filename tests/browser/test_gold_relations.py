import json
from pathlib import Path

from playwright.sync_api import expect

from tests import editor
from tests.browser.test_gold import finish

TEXT = "😀 Mutant BRCA1 and TP53 raise the risk of breast cancer.\nNothing else does."
BRCA, TP53, CANCER = (9, 14), (19, 23), (42, 55)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def listed(page, *relations):
    expect(page.locator("#relations .relation")).to_have_text(list(relations))


def mark_spans(page):
    editor.start_annotating(page)
    for span, key in [(CANCER, "d"), (TP53, "g"), (BRCA, "g")]:
        editor.label(page, *span, key)


def test_relations_are_drawn_compared_adjudicated_and_exported(visit, installation, write):
    installation.run("import_corpus", write("a.txt", TEXT), "--name=c")
    lead = visit("lead", "curator")
    first, second = visit("one", "annotator"), visit("two", "annotator")
    editor.create_set(lead, "set", ["one", "two"], "c", 1, raters=2)
    lead.get_by_role("link", name="Settings").click()
    lead.get_by_label("Relation name").first.fill("binds")
    lead.get_by_label("Relation key").first.fill("b")
    lead.get_by_label("Relation is symmetric").first.check()
    lead.get_by_label("Add the ten relations of BIOS").check()
    lead.get_by_role("button", name="Save").click()
    expect(lead.get_by_role("link", name="Adjudicate")).to_be_visible()

    # By keys.
    mark_spans(first)
    press(first, "=", "b")
    expect(first.locator("#problem")).to_contain_text("another marked span")
    press(first, "ArrowRight", "b", "=", "ArrowRight", "ArrowRight", "m")
    drawn = "BRCA1 binds ↔ TP53", "BRCA1 may treat → breast cancer"
    listed(first, *drawn)
    expect(first.locator(".arrows path")).to_have_count(2)
    press(first, "[")
    listed(first, *(f"Mutant {each}" for each in drawn))
    press(first, "Delete")
    listed(first)
    press(first, "Control+z", "Control+z", ";", ";", "!", "p")
    listed(first, drawn[0], "breast cancer part of → BRCA1")
    press(first, "Backspace")
    listed(first, drawn[0])
    press(first, "Control+z", "Control+z", "Control+z")
    editor.saved(first)
    first.reload()
    listed(first, *drawn)
    press(first, ";", "Escape", ";")
    editor.select(first, 2, 8)
    expect(first.locator("#span-labels")).to_be_visible()
    url = first.url
    finish(first)
    first.goto(url)
    first.locator("#relations .relation").last.click()
    expect(first.locator("#text .end")).to_have_text(["BRCA1", "breast cancer"])

    # With the mouse, and without a connection.
    mark_spans(second)
    listed(second)
    editor.saved(second)
    second.context.set_offline(True)
    for head, tail, label in [(1, 0, "binds"), (0, 2, "may cause"), (1, 2, "is a")]:
        second.locator("#text mark").nth(head).click()
        second.get_by_role("button", name="Relate to another span").click()
        second.locator("#text mark").nth(tail).click()
        second.locator("#relation-labels").get_by_role("button", name=label).click()
    second.get_by_role("button", name="Remove the relation").last.click()
    expect(second.locator("#saving")).to_contain_text("not saved yet: 4")
    second.context.set_offline(False)
    editor.saved(second)
    second.reload()
    listed(second, drawn[0], "BRCA1 may cause → breast cancer")
    finish(second)

    lead.get_by_role("link", name="Agreement").click()
    expect(lead.locator("#mean-f1")).to_have_text("1.000")
    expect(lead.locator("#relation-f1")).to_have_text("0.500")
    lead.locator("#relation-f1 a").click()
    expect(lead.locator(".relation .tag")).to_have_text(["may treat →", "may cause →"])
    lead.goto("/")
    lead.get_by_role("link", name="Adjudicate 1 dispute").click()
    expect(lead.locator("#text .disputed")).to_have_text(["BRCA1", "breast cancer"])
    press(lead, "2")
    lead.get_by_role("button", name="Freeze a version").click()
    expect(lead.get_by_role("row", name="may cause")).to_contain_text("1")
    path = write("out.jsonl", "")
    installation.run("export_gold", "set", "--frozen=1", "-o", path)
    with Path(path).open() as file:
        assert json.load(file)["relations"] == [
            {"head": 0, "tail": 1, "label": "binds", "symmetric": True},
            {"head": 0, "tail": 2, "label": "may cause"},
        ]
