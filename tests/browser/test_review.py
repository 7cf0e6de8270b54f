import subprocess
import sys

from playwright.sync_api import expect

PAIRS = 12
PUBLISH = f"""import django; django.setup()
from tests.graphs import publish_graph
pairs = [(f"left {{n}}", f"right {{n}}") for n in range({PAIRS})]
publish_graph([[text] for pair in pairs for text in pair], pairs)"""
PRESS_TWICE = """() => {
  const press = () => new KeyboardEvent("keydown", { key: "d", bubbles: true });
  document.body.dispatchEvent(press());
  document.body.dispatchEvent(press());
}"""


def hand(page):
    return page.locator("#deck [name=subject]").evaluate_all("all => all.map((each) => each.value)")


def test_each_pair_comes_once_and_the_hand_stays_full_however_fast_the_keys(visit, installation):
    page = visit("curator", "curator")
    environment = installation.environment | {"DJANGO_SETTINGS_MODULE": "termloom.settings"}
    subprocess.run([sys.executable, "-c", PUBLISH], env=environment, check=True)
    page.goto("/review/")
    answered = []
    for left in range(PAIRS, 0, -2):
        cards = hand(page)
        assert len(set(cards) - set(answered)) == len(cards) == min(left, 3)
        answered += cards[:2]
        page.evaluate(PRESS_TWICE)
        expect(page.locator("#deck .sent")).to_have_count(0)
    expect(page.locator("#last")).to_contain_text("0 open")
    expect(page.locator("#deck-empty")).to_be_visible()
