import networkx
from playwright.sync_api import expect

from tests.patents import samples

PUBLISH = "import django; django.setup(); from tests.patents import samples; samples.publish()"
JOB = {"timeout": 60_000}


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


def test_from_patent_files_to_a_network_and_its_evidence(visit, installation, write):
    page = visit("lead", "admin")
    page.goto("/analysis/")
    click(page, "Import patents", "link")
    page.get_by_label("Files").set_input_files(write("patents.jsonl", samples.jsonl()))
    page.get_by_label("Corpus, new or existing").fill("kits")
    click(page, "Preview")
    expect(page.locator("#outcome")).to_contain_text("4Texts to import", **JOB)
    page.get_by_label("Preset").select_option("HG")
    page.get_by_label("Codes to keep").fill("A61 C12Q")
    click(page, "Preview again")
    expect(page.locator("#left-out")).to_contain_text("patents with no known code: 1", **JOB)
    click(page, "Import")
    expect(page.get_by_text("added 3")).to_be_visible(**JOB)

    installation.python_says("-c", PUBLISH)
    page.goto("/analysis/")
    click(page, "Analyse")
    expect(page.get_by_role("region", name="Gene")).to_contain_text("BRCA1", **JOB)
    click(page, "Years", "link")
    expect(page.locator("#means")).to_contain_text("20163.5")

    click(page, "Network", "link")
    expect(page.locator("#network .node")).to_have_count(4)
    page.locator("#network .node", has_text="MYC").locator("circle").hover()
    expect(page.locator("#network .node.lit")).to_have_count(2)
    page.get_by_role("slider").press("ArrowRight")
    expect(page.locator("#size")).to_contain_text("Entities: 3. Links: 2.")
    expect(page.get_by_role("slider")).to_be_focused()
    click(page, "GraphML")
    with page.expect_download(**JOB) as started:
        page.get_by_role("link", name="Download").click(**JOB)
    assert len(networkx.read_graphml(started.value.path()).edges) == 2

    page.goto("/analysis/")
    click(page, "kits", "link")
    click(page, "Network", "link")
    page.locator("#network .node", has_text="MYC").locator("circle").click()
    expect(page.get_by_role("heading", name="Neighbourhood of MYC")).to_be_visible()
    page.get_by_label("Neighbourhood of…").fill("brca1基因")
    page.keyboard.press("Enter")
    click(page, "BRCA1 – TP53", "link")
    expect(page.locator("mark")).to_have_text(["BRCAl", "TP53", "BRCA1基因", "TP53"])

    click(page, "STRING", "link")
    page.locator("[type=file]").set_input_files(write("string.tsv", samples.STRING))
    click(page, "Upload")
    expect(page.locator("#overlaps")).to_contain_text(
        "1shared among the top 10 neighbours of BRCA1"
    )

    click(page, "Technologies", "link")
    technologies = page.url
    click(page, "Edit the technology lists", "link")
    form = page.get_by_role("form", name="Add a technology")
    form.get_by_label("Name").fill("Probes")
    form.get_by_label("Synonyms").fill("probe\n探针")
    click(page, "Add a technology")
    expect(page.get_by_role("status")).to_contain_text("Saved")
    page.goto(technologies)
    expect(page.locator("#out-of-date")).to_contain_text("The technology lists have changed.")
    click(page, "Update")
    expect(page.locator(".bars")).to_contain_text("Probes266.7%", **JOB)
    expect(page.locator("#out-of-date")).to_have_count(0)
