import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.marked_graphs import LONG, SHORT, TEXTS

PUBLISH = """import django; django.setup()
from tests.marked_graphs import publish_marked
publish_marked()"""


@pytest.mark.once
def test_a_curator_settles_boundaries_and_terms_by_key(visit, installation, write):
    texts = [write(f"{number}.txt", text) for number, text in enumerate(TEXTS)]
    installation.run("import_corpus", *texts, "--name=corpus")
    environment = installation.environment | {"DJANGO_SETTINGS_MODULE": "termloom.settings"}
    subprocess.run([sys.executable, "-c", PUBLISH], env=environment, check=True)
    page = visit("curator", "curator")

    def press(*keys, then):
        for key in keys:
            page.keyboard.press(key)
        expect(page.locator("#last")).to_contain_text(then)

    page.goto("/review/boundary/")
    expect(page.locator(".places li")).to_have_count(3)
    press("h", "[", "Enter", then="boundary moved")
    expect(page.locator(".places li")).to_have_count(2)
    press("n", then="neither")
    page.keyboard.press("z")
    expect(page.locator("#deck .card")).to_be_visible()
    press("2", then="the longer")
    page.get_by_role("link", name="New terms").click()
    page.wait_for_url("/review/term/")
    press("n", then="not a term")
    press("y", then="0 open")

    page.goto("/documents/1/")
    expect(page.locator(".text .mention")).to_have_text([f"Severe {LONG}", "heparin"])
    page.goto("/concepts/mark/")
    page.get_by_label("Text").fill(TEXTS[2])
    page.get_by_role("button", name="Mark").click()
    marked = [SHORT, "heparin", LONG, "zorbex", "heparin"]
    expect(page.locator(".sides .mention")).to_have_text(marked)
