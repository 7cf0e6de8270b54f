"""From a key press to the next card on screen, in Chromium."""

from benchmarks import harness
from tests.chromium import chromium, sign_in
from tests.installation import PASSWORD

KEY_PRESSES, MS_BETWEEN_KEYS = 40, 250

# A task queued from an animation frame runs once that frame has been drawn.
WATCH_KEYS = """() => {
  window.delays = [];
  const shown = () => document.querySelector("#deck .card:not(.sent)");
  addEventListener("keydown", (event) => {
    const before = shown();
    const look = () => shown() && shown() !== before
      ? setTimeout(() => delays.push(performance.now() - event.timeStamp))
      : requestAnimationFrame(look);
    requestAnimationFrame(look);
  }, { capture: true });
}"""


def key_to_next_card(url):
    with chromium() as browser:
        page = sign_in(browser, url, "curator0", PASSWORD)
        page.goto("/review/")
        page.evaluate(WATCH_KEYS)
        for press in range(KEY_PRESSES):
            page.keyboard.press("sd"[press % 2])
            page.wait_for_timeout(MS_BETWEEN_KEYS)
        return harness.percentiles(page.evaluate("delays"))
