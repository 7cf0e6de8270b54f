"""Decide + next over HTTP beside Label Studio, and key press to next card in Chromium."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from benchmarks import generated_queue, harness, label_studio
from tests.chromium import chromium, sign_in
from tests.installation import PASSWORD, Installation

SMALL, LARGE = 10_000, 1_000_000
ROUNDS, CYCLES_PER_ROUND = 10, 30
KEY_PRESSES, MS_BETWEEN_KEYS = 60, 250
VERDICTS = ("same", "different")
TERMS_PER_TRUE_CONCEPT = 30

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


def from_a_truth(subject):
    """Runs of neighbouring terms are the true concepts."""
    a, b = ((int(term) - 1) // TERMS_PER_TRUE_CONCEPT for term in subject.split(":")[1:])
    return VERDICTS[a != b]


def every_other():
    """The worst case: the queue favours large merges, so one concept grows without end."""
    verdicts = cycle(VERDICTS)
    return lambda subject: next(verdicts)


class Deck:
    """Sends what the review page sends, as the user of a signed-in page."""

    def __init__(self, page):
        self.address = urlsplit(page.url).netloc
        cookies = {cookie["name"]: cookie["value"] for cookie in page.context.cookies()}
        self.headers = {
            "Cookie": "; ".join(map("=".join, cookies.items())),
            "X-CSRFToken": cookies["csrftoken"],
            "HX-Request": "true",
            "Content-Type": "application/x-www-form-urlencoded",
        }
        self.hand = self._cards("GET", "/review/")

    def _cards(self, method, path, body=None):
        # A new connection each time, as for Label Studio.
        connection = HTTPConnection(self.address)
        connection.request(method, path, body, self.headers)
        response = connection.getresponse()
        page = response.read().decode()
        connection.close()
        if response.status != 200 or not (cards := re.findall(r'"subject" value="(.+?)"', page)):
            raise SystemExit(f"{path} gave status {response.status} and no card: {page[:300]}")
        return cards

    def decide_and_next(self, judge):
        form = {"subject": self.hand[0], "answer": judge(self.hand[0]), "in_hand": self.hand}
        self.hand = self.hand[1:] + self._cards("POST", "/review/answer/", urlencode(form, True))


def termloom_with(pairs, folder, stack):
    """The address of a server with this many pairs in its queue, none of them answered."""
    if not (original := folder / f"home-{pairs}").exists():
        with Installation(original) as installation:
            installation.add_user("curator", "curator")
            subprocess.run(
                [sys.executable, "-m", generated_queue.__name__, str(pairs), folder],
                env=installation.environment | {"DJANGO_SETTINGS_MODULE": "termloom.settings"},
                stdout=subprocess.DEVNULL,
                check=True,
            )
    home = shutil.copytree(original, stack.enter_context(harness.workplace(None)) / "home")
    os.sync()  # Or the first commits would wait for the copy to reach the disk.
    return stack.enter_context(stack.enter_context(Installation(home)).serving())


def cycle_times(clients):
    """The clients take turns, so that a busy moment on the machine slows them all."""
    times = {name: [] for name in clients}
    for _ in range(ROUNDS):
        for name, (client, judge) in clients.items():
            for _ in range(CYCLES_PER_ROUND):
                seconds, _ = harness.timed(client.decide_and_next, judge)
                times[name].append(1000 * seconds)
    return {name: harness.percentiles(values) for name, values in times.items()}


def key_times(page):
    page.goto("/review/")
    page.evaluate(WATCH_KEYS)
    for press in range(KEY_PRESSES):
        page.keyboard.press("sd"[press % 2])
        page.wait_for_timeout(MS_BETWEEN_KEYS)
    return harness.percentiles(page.evaluate("delays"))


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("venv", type=Path, help="a virtual environment that has label-studio")
    options = parser.parse_args()
    with harness.workplace(options.keep) as folder, ExitStack() as stack:
        cases = {
            f"termloom_{SMALL}": (SMALL, from_a_truth),
            f"termloom_{LARGE}": (LARGE, from_a_truth),
            "termloom_one_growing_concept": (SMALL, every_other()),
        }
        urls = {name: termloom_with(n, folder, stack) for name, (n, _) in cases.items()}
        scratch = stack.enter_context(harness.workplace(None))
        peer = stack.enter_context(label_studio.serving(options.venv, scratch / "label-studio"))
        terms, pairs = generated_queue.generate(SMALL)
        peer.load_pairs((terms[a], terms[b]) for a, b in pairs)
        browser = stack.enter_context(chromium())
        pages = {name: sign_in(browser, url, "curator", PASSWORD) for name, url in urls.items()}
        decks = {name: (Deck(pages[name]), judge) for name, (_, judge) in cases.items()}
        cycles = cycle_times(decks | {"label_studio": (peer, every_other())})
        theirs = cycles["label_studio"]["median_ms"]
        harness.report(
            label_studio=peer.version,
            decide_and_next=cycles,
            times_faster={name: round(theirs / cycles[name]["median_ms"], 1) for name in decks},
            key_to_next_card={name: key_times(page) for name, page in pages.items()},
        )


if __name__ == "__main__":
    main()
