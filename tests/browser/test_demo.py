import pytest
from playwright.sync_api import expect


@pytest.mark.once
def test_the_demo_trains_the_real_model_and_has_pairs_to_review(browser, installation):
    with installation.serving("demo", wait_for=r"http://\S+/demo/\S+") as link:
        page = browser.new_page()
        page.goto(link)
        page.get_by_role("link", name="Review R").wait_for(timeout=600_000)
        summary = page.locator("p", has_text="that no vocabulary has").inner_text()
        assert int(summary.partition(" found ")[2].split()[0].replace(",", "")) > 100
        page.keyboard.press("r")
        expect(page.locator("#deck .card:visible mark").first).to_be_visible()
