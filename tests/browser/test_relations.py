from playwright.sync_api import expect

from tests import triples
from tests.browser.test_whole_loop import CARD, finish


def test_a_reviewed_triple_stands_after_a_rerun(
    visit, installation, sample_files, write, tiny_settings, tiny_model
):
    settings = (
        tiny_settings | triples.SETTINGS | {"relations.model": tiny_model, "tagger.steps": 10}
    )
    installation.run("import_corpus", write("t.jsonl", triples.stating_corpus()), "--name=text")
    installation.run("import_vocabulary", sample_files[1], "--name=names")
    page = visit("lead", "admin")
    page.goto("/sources/")
    form = page.get_by_role("form", name="Import triples")
    form.get_by_label("Files").set_input_files(write("listed.tsv", triples.listed_triples()))
    form.get_by_label("Name").fill("listed")
    form.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Import", exact=True).click(timeout=60_000)
    expect(page.get_by_text("The first run will match")).to_be_visible(timeout=60_000)
    installation.run("run", *(f"--set={key}={value}" for key, value in settings.items()))

    page.goto("/")
    page.get_by_role("link", name="Go to relations").click()
    decided = {}
    for key in "yn":
        expect(page.locator(f"{CARD} .contexts mark.head").first).to_be_visible()
        link = page.locator(f"{CARD} .triple a").first.get_attribute("href")
        head, tail = page.locator(f"{CARD} h2").all_inner_texts()
        decided[key] = link, tail
        page.keyboard.press(key)
        expect(page.locator("#last")).to_contain_text(f"Saved: {head} · {tail}")

    page.goto("/")
    page.get_by_role("button", name="Retrain").click()
    finish(page)
    expect(page.locator("#relation-scores")).to_contain_text("may treat")

    def row_of(link, tail):
        page.goto(f"{link}relations/")
        return page.locator(".related tr", has=page.get_by_role("link", name=tail, exact=True))

    expect(row_of(*decided["n"])).to_have_count(0)
    row_of(*decided["y"]).get_by_role("link", name="curated").click()
    expect(page.get_by_text("Decided by a curator")).to_be_visible()
    page.get_by_role("link", name="Relation model").click()
    expect(page.get_by_text("Against distant labels")).to_be_visible()

    page.goto(f"{decided['y'][0]}relations/")
    page.get_by_label("Relation", exact=True).select_option("may cause")
    page.get_by_label("Search for another concept").fill("hypotension")
    page.get_by_role("radio").first.check()
    page.get_by_role("button", name="Add it").click()
    expect(page.locator("#drawing .links .curated")).to_have_count(2)
    drawn = page.locator("#drawing .links a").count()
    for dot in page.locator("#drawing circle").all()[1:]:
        dot.press("Enter")
    expect(page.locator("#drawing .links a").nth(drawn)).to_be_attached()
