"""Every page in Chromium: axe-core finds nothing serious, no script fails, and it fits a phone."""

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from django.conf import settings
from django.test import Client

from curation.kinds import KINDS
from tests.api.conftest import examples, studio, world  # noqa: F401
from tests.api.test_routes import STRANGER
from tests.browser.every_page import addresses, fill_queues

# The markup is the same in both looks, so the second needs only the rules of colour and layout.
OF_THE_LOOK = ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]
LOOKS = [("light", 1280, {}), ("dark", 390, {"runOnly": OF_THE_LOOK})]
FAULTS = """async (rules) => {
  for (const folded of document.querySelectorAll("main details")) folded.open = true;
  await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
  const { violations } = await axe.run({ resultTypes: ["violations"], preload: false, ...rules });
  const faults = violations.flatMap(({ id, nodes }) => nodes
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ target }) => `${id} at ${target}`));
  const { scrollWidth, clientWidth } = document.documentElement;
  return scrollWidth > clientWidth ? [...faults, "wider than the screen"] : faults;
}"""
# What scripts draw after the page has loaded.
DRAWN_LATER = {"#reference": ".opblock", "#drawing": "circle", "#text": "div"}


@pytest.fixture
def sessions(live_server, world, examples):  # noqa: F811
    """Each page's address, with the session of someone who is shown all of it."""
    fill_queues(world)
    clients = {STRANGER: Client()}
    for role in ("viewer", "annotator", "curator", "admin"):
        clients[role] = Client()
        clients[role].force_login(getattr(world, role))
    found = {}
    for address, lowest in addresses(world, examples):
        # An admin sees every control, but not another person's own work.
        for role in [lowest] if lowest == STRANGER else ["admin", lowest]:
            response = clients[role].get(address)
            if response.status_code == 200:
                break
        assert response.status_code == 200 or lowest == STRANGER, address
        if not response.streaming and response.content.lstrip().startswith(b"<!doctype html>"):
            found[address] = "" if role == STRANGER else clients[role].session.session_key
    return found


@pytest.mark.once
def test_every_page_is_accessible_and_fits(live_server, sessions, browser):
    context = browser.new_context(base_url=live_server.url)
    context.add_init_script(AXE_SCRIPT)
    page, faults, cards = context.new_page(), [], 0
    page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
    for address, session in sessions.items():
        cookie = {"name": settings.SESSION_COOKIE_NAME, "value": session, "url": live_server.url}
        context.add_cookies([cookie])
        page.goto(address)
        for place, drawn in DRAWN_LATER.items():
            if page.locator(place).count():
                page.locator(f"{place} {drawn}").first.wait_for()
        cards += address.removeprefix("/review/")[:-1] in KINDS and page.is_visible("#deck .card")
        for scheme, width, rules in LOOKS:
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 800})
            faults += [f"{address}, {scheme}: {each}" for each in page.evaluate(FAULTS, rules)]
    assert not faults, "\n".join(faults)
    assert len(sessions) > 80 and cards == len(KINDS)
