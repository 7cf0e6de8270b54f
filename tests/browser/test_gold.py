import json

import pytest
from playwright.sync_api import expect

from tests import editor, samples
from tests.installation import PASSWORD

CHINESE = "😀𠮷田报告BRCA1基因。\r\n乳腺癌😀与BRCA1基因有关，\r\n𠮷三阴性乳腺癌和BRCA12。"
ENGLISH = "Acute renal failure and renal failure, not prerenal failure. Acute renal failure again."


def place(words, nth=0, text=CHINESE):
    start = [n for n in range(len(text)) if text.startswith(words, n)][nth]
    return start, start + len(words)


def drag(page, start, end):
    """With the mouse, from the left of one character to the right of another."""
    editor.select(page, start, end)
    box = page.evaluate("getSelection().getRangeAt(0).getBoundingClientRect().toJSON()")
    page.evaluate("getSelection().removeAllRanges()")
    middle = box["y"] + box["height"] / 2
    page.mouse.move(box["left"] + 1, middle)
    page.mouse.down()
    page.mouse.move(box["right"] - 1, middle, steps=3)
    page.mouse.up()


def finish(page):
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("nothing more for you")).to_be_visible()


def test_two_annotators_agreement_adjudication_and_export(visit, installation, write):
    installation.run("import_corpus", write("patent.txt", CHINESE), "--name=patents")
    lead, first, second = (
        visit("lead", "curator"),
        visit("one", "annotator"),
        visit("two", "annotator"),
    )
    editor.create_set(lead, "patents", ["one", "two"], "patents", 1, raters=2)
    genes = [(*place("BRCA1基因", n), "gene") for n in (0, 1)]
    cancer, subtype = place("乳腺癌"), place("三阴性乳腺癌")

    editor.start_annotating(first)
    drag(first, *genes[0][:2])
    first.keyboard.press("g")
    assert editor.spans(first, "offer") == genes[1:]
    editor.label(first, *cancer, "d")
    first.keyboard.press("*")
    finish(first)

    editor.start_annotating(second)
    assert editor.spans(second) == editor.spans(second, "offer") == []
    editor.label(second, *place("BRCA1"), "p")
    assert editor.spans(second, "offer") == [(*place("BRCA1", 1), "protein")]
    for key in ">>g+":
        second.keyboard.press(key)
    editor.label(second, *cancer, "d")
    editor.label(second, subtype[0] + 1, subtype[1], "d")
    finish(second)

    lead.get_by_role("link", name="Agreement").click()
    expect(lead.locator("#mean-f1")).to_have_text("0.750")
    lead.locator("#mean-f1 a").click()
    expect(lead.locator("td mark")).to_have_text(["乳腺癌", "阴性乳腺癌"])
    lead.goto("/")
    lead.get_by_role("link", name="Adjudicate 1 dispute").click()
    expect(lead.locator("#text .disputed")).to_have_text("阴性乳腺癌")
    editor.select(lead, *subtype)
    expect(lead.locator("#labels")).to_be_visible()
    for key in ("d", "Enter"):
        lead.keyboard.press(key)
    expect(lead.get_by_text("Everything is settled")).to_be_visible()
    lead.get_by_role("button", name="Freeze a version").click()
    lead.get_by_role("link", name="patents").click()
    lead.get_by_label("What").select_option(label="Version 1")
    lead.get_by_role("button", name="Export").click()
    with lead.expect_download() as download:
        lead.get_by_role("link", name="Download").click()
    exported = json.loads(download.value.path().read_bytes())
    assert exported["text"] == CHINESE
    assert [tuple(span.values()) for span in exported["spans"]] == sorted(
        [*genes, (*cancer, "disease"), (*subtype, "disease")]
    )


@pytest.fixture
def page(visit, installation, write):
    text = ENGLISH + "\nNothing here." * 200
    installation.run("import_corpus", write("a.txt", text), "--name=c")
    found = visit("one", "curator")
    editor.create_set(found, "set", ["one"], "c", 1, raters=1)
    editor.start_annotating(found)
    return found


def words(page, kind="accepted"):
    return [ENGLISH[start:end] for start, end, _ in editor.spans(page, kind)]


@pytest.mark.once
def test_snapping_repeats_undo_flags_and_the_place(page):
    editor.label(page, 26, 33, "d")
    assert words(page) == ["renal failure"] and len(editor.spans(page, "offer")) == 2
    page.keyboard.press("*")
    page.locator("#text mark").first.click()
    page.keyboard.press("[")
    assert words(page, "offer") == ["Acute renal failure"]
    page.keyboard.press("*")
    whole = ["Acute renal failure", "renal failure", "Acute renal failure"]
    assert words(page) == whole
    page.keyboard.press("Delete")
    assert (words(page), words(page, "offer")) == (whole[1:], ["renal failure"])
    page.keyboard.press("Control+z")
    assert words(page) == whole
    page.keyboard.press("Control+y")
    assert words(page) == whole[1:]
    page.keyboard.press("Control+z")
    page.keyboard.press("?")
    page.keyboard.type("gap <b>")
    page.get_by_role("button", name="Next").click()
    page.evaluate("getSelection().setBaseAndExtent(text, 0, document.querySelector('aside'), 1)")
    page.keyboard.press("g")
    expect(page.locator("#problem")).to_contain_text("outside the text")
    page.mouse.wheel(0, 3000)
    with page.expect_response(lambda response: '"place"' in (response.request.post_data or "")):
        pass
    editor.start_annotating(page)
    assert page.evaluate("scrollY") > 2000 and words(page) == whole
    page.locator("#text .flagged").click()
    expect(page.locator("#comment")).to_have_value("gap <b>")


@pytest.mark.once
def test_no_edit_is_lost_to_the_network_a_closed_tab_a_sign_out_or_a_second_tab(page):
    context, url, status = page.context, page.url, page.locator("#saving")
    context.set_offline(True)
    editor.label(page, 0, 5, "g")
    expect(status).to_contain_text("not saved yet: 1")
    page.close()
    context.set_offline(False)
    page, other = context.new_page(), context.new_page()
    for tab in (page, other):
        tab.goto(url)
        editor.saved(tab)
        assert words(tab) == ["Acute"]

    # The server takes the edit, and its answer is lost.
    page.route("**/edit/*", lambda route: (route.fetch(), route.abort()), times=1)
    editor.label(page, 6, 11, "g")
    editor.saved(page)
    # Cut off, or its periodic report could tell it of the other tab's span in time.
    page.route("**/edit/*", lambda route: route.abort())
    editor.label(other, 12, 19, "p")
    editor.saved(other)
    assert words(other) == ["Acute", "renal", "failure"]
    editor.label(page, 12, 23, "d")
    page.unroute("**/edit/*")
    expect(page.locator("#problem")).to_contain_text("another tab", timeout=30_000)
    assert words(page) == words(other)

    context.clear_cookies()
    editor.label(page, 20, 23, "d")
    expect(page.locator("#saving")).to_contain_text("not saved yet: 1")
    other.reload()
    other.get_by_label("Username").fill("one")
    other.get_by_label("Password").fill(PASSWORD)
    other.get_by_role("button", name="Sign in").click()
    editor.saved(page)
    editor.saved(other)
    other.route("**/edit/*", lambda route: route.abort())
    editor.label(other, 39, 42, "g")
    other.close()
    page.keyboard.press("Control+Enter")
    expect(page.locator("#problem")).to_contain_text("Another tab had unsent changes")
    editor.saved(page)
    page.keyboard.press("Control+Enter")
    page.get_by_role("button", name="Finish without them").click()
    expect(page.get_by_text("nothing more for you")).to_be_visible()
    page.goto(url)
    editor.saved(page)
    assert words(page) == ["Acute", "renal", "failure", "and", "not"]


@pytest.mark.once
def test_a_span_is_linked_to_a_concept_by_keys(page, installation, write, tiny_settings):
    installation.run("import_vocabulary", write("v.tsv", samples.vocabulary()), "--name=v")
    settings = tiny_settings | {"tagger.steps": 0, "encoder.steps": 0}
    installation.run("run", *(f"--set={key}={value}" for key, value in settings.items()))
    editor.label(page, 24, 37, "d")
    page.keyboard.press("@")
    expect(page.locator("#concept-hits button").first).to_contain_text("renal failure (TL:")
    page.keyboard.press("Enter")
    page.keyboard.press("*")
    editor.saved(page)
    page.reload()
    expect(page.locator("#text .accepted.linked")).to_have_count(3)

    page.locator("#text mark").first.click()
    page.keyboard.press("@")
    expect(page.locator("#concept-hits button").first).to_contain_text("renal failure (TL:")
    before = page.locator("#span-concept").inner_text()
    page.keyboard.type("no such concept\n")
    expect(page.locator("#concept-hits")).to_have_text("No concept matches.")
    page.keyboard.press("@")
    page.keyboard.type("hepatic failure\n")
    expect(page.locator("#span-concept")).not_to_have_text(before)


@pytest.mark.once
def test_keys_go_to_the_span_that_the_annotator_chose(page):
    editor.label(page, 0, 5, "g")
    editor.label(page, 20, 23, "g")
    page.keyboard.press("?")
    page.keyboard.type("doubtful")
    page.locator("#text mark").first.click()
    page.keyboard.press("p")
    chosen = [(0, 5, "protein"), (20, 23, "gene")]
    assert editor.spans(page) == chosen

    page.locator("#finish-button").click()
    expect(page.locator("#offers-left")).to_be_visible()
    for key in ("Backspace", "Escape"):
        page.keyboard.press(key)
    expect(page.locator("#offers-left")).to_be_hidden()
    page.wait_for_function("document.activeElement === document.body")
    assert editor.spans(page) == chosen
    for key in ("ArrowRight", "ArrowRight", "Enter", "ArrowLeft", "?"):
        page.keyboard.press(key)
    assert len(editor.spans(page)) == 3
    finish(page)
