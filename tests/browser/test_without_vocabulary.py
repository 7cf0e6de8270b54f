import json

from playwright.sync_api import expect

from tests import chinese_samples
from tests.browser.test_analysis import JOB, click
from tests.browser.test_whole_loop import finish, run

PATENTS = [
    "本发明检测TP53的突变,用于诊断肺癌。试剂含有白蛋白。",
    "一种含胰岛素的药物。它抑制TP53和MYC,可治疗糖尿病。",
]


def test_from_a_gold_set_to_an_analysis(
    visit, installation, write, chinese_model, chinese_settings
):
    rows = (json.dumps({"id": f"CN{n}B", "text": text}) for n, text in enumerate(PATENTS, 2000))
    installation.run("import_corpus", write("new.jsonl", "\n".join(rows)), "--name=unlabelled")
    page = visit("lead", "admin")
    click(page, "Gold sets", "link")
    form = page.get_by_role("form", name="Import annotations")
    form.get_by_label("Files", exact=True).set_input_files(write("g.jsonl", chinese_samples.gold()))
    form.get_by_label("Gold set, new or existing").fill("patents")
    click(page, "Preview")
    page.get_by_role("button", name="Import", exact=True).click(**JOB)
    expect(page.get_by_role("heading", name="Preview")).to_have_count(0, **JOB)
    finish(page)

    page.goto("/gold/")
    click(page, "patents", "link")
    click(page, "Evaluate", "link")
    page.get_by_label("Folds", exact=True).fill("2")
    tiny = f"tagger.model={chinese_model}\ntagger.layers=0\ntagger.steps=60"
    page.get_by_label("Settings, one KEY=VALUE a line").fill(tiny)
    click(page, "Cross-validate")
    finish(page)
    page.locator("a[href*='/validations/']").click()
    expect(page.locator("#summary")).to_contain_text("disease")

    run(page, chinese_settings)
    click(page, "Analysis", "link")
    page.get_by_role("row", name="unlabelled").get_by_role("button", name="Analyse").click()
    expect(page.get_by_role("region", name="Gene")).to_contain_text("TP53", **JOB)
    expect(page.locator("main")).to_contain_text("糖尿病")
    click(page, "Network", "link")
    expect(page.locator("#links a")).to_have_count(1)
    expect(page.locator("#links a")).to_contain_text("MYC")
