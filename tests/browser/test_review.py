import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

PAIRS = 12
PUBLISH = f"""import django; django.setup()
from tests.graphs import publish_graph
pairs = [(f"left {{n}}", f"right {{n}}") for n in range({PAIRS})]
publish_graph([[text] for pair in pairs for text in pair], pairs)"""
PRESS = """window.press = (key) =>
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }))"""
# Faster than a person, who meets the same moments on a slow connection.
ANSWER_EACH_CARD_AS_IT_COMES = """() => {
  const answer = () => [..."ddd"].forEach(press);
  new MutationObserver(answer).observe(deck, { childList: true });
}"""


@pytest.fixture
def page(visit, installation):
    found = visit("curator", "curator")
    environment = installation.environment | {"DJANGO_SETTINGS_MODULE": "termloom.settings"}
    subprocess.run([sys.executable, "-c", PUBLISH], env=environment, check=True)
    found.add_init_script(PRESS)
    found.goto("/review/?band=near")
    return found


def press_twice(page, key):
    page.evaluate("(key) => [key, key].forEach(press)", key)
    expect(page.locator("#deck .sent")).to_have_count(0)


def hand(page):
    return page.locator("#deck [name=subject]").evaluate_all("all => all.map((each) => each.value)")


def test_each_pair_comes_once_and_the_hand_stays_full_however_fast_the_keys(page):
    answered = []
    for left in range(PAIRS, 0, -2):
        cards = hand(page)
        assert len(set(cards) - set(answered)) == len(cards) == min(left, 3)
        answered += cards[:2]
        press_twice(page, "d")
    expect(page.locator("#last")).to_contain_text(re.compile(r"\b0 open"))
    expect(page.locator("#deck-empty")).to_be_visible()


@pytest.mark.once
def test_no_answer_is_lost_between_undos_or_on_a_card_that_just_came(page):
    press_twice(page, "d")
    page.evaluate(ANSWER_EACH_CARD_AS_IT_COMES)
    page.evaluate("deck.addEventListener('submit', () => (window.sent = (window.sent ?? 0) + 1))")
    press_twice(page, "z")
    expect(page.locator("#last")).to_contain_text(re.compile(r"\b0 open"))
    assert page.evaluate("sent") == PAIRS


@pytest.mark.once
def test_back_and_the_group_view_return_to_the_open_pairs_with_their_filters(page):
    press_twice(page, "d")
    waiting = hand(page)
    page.keyboard.press("g")
    expect(page.locator("#neighbours")).to_be_visible()
    page.go_back()
    assert hand(page) == waiting
    page.keyboard.press("g")
    page.get_by_role("button", name="The rest are different").click()
    page.keyboard.press("Enter")
    expect(page.get_by_text("Answers saved: 1.")).to_be_visible()
    expect(page.get_by_label("Band")).to_have_value("near")
