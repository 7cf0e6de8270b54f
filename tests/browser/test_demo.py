import re

import pytest
from playwright.sync_api import expect


@pytest.mark.once
def test_the_demo_trains_the_real_model_and_has_pairs_to_review(browser, installation):
    with installation.serving("demo", wait_for=r"http://\S+/demo/\S+") as link:
        page = browser.new_page()
        page.goto(link)
        # Training gives way to everything else, the other tests included.
        page.get_by_role("link", name="Review R").wait_for(timeout=1_800_000)
        summary = page.locator("p", has_text="that no vocabulary has").inner_text()
        assert int(summary.partition(" found ")[2].split()[0].replace(",", "")) > 100
        page.keyboard.press("r")
        expect(page.locator("#deck .card:visible mark").first).to_be_visible()

        page.get_by_label("Search terms").fill("hypertrophic cardiomyopathy")
        page.keyboard.press("Enter")
        page.get_by_role(
            "link", name=re.compile("^hypertrophic cardiomyopathy$", re.IGNORECASE)
        ).first.click()
        expect(page.locator("#relations")).to_contain_text("HPO is-a")
        expect(page.locator("#drawing .links a").first).to_be_attached()

        page.get_by_role("link", name="Gold sets").click()
        page.get_by_role("link", name="HPO findings").click()
        page.get_by_role("link", name="Mark HPO findings with the tagger").click()
        expect(page.locator("#job-status")).to_have_text("finished", timeout=120_000)
        page.get_by_role("link", name="Go to the gold set").click()
        page.get_by_role("link", name="Agreement").click()
        assert 0.2 < float(page.locator("#mean-f1 a").inner_text()) < 1
        page.get_by_role("link", name="Termloom").click()
        page.get_by_role("button", name="Annotate").click()
        expect(page.locator("#text")).to_contain_text("权利要求")
