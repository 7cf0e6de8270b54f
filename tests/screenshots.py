"""Walks docs/tutorial.md on a throwaway demo, and takes its pictures anew.

python -m tests.screenshots [--trained HOME]
"""

import argparse
import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from tests import editor
from tests.browser.test_whole_loop import answer
from tests.chromium import chromium
from tests.installation import Installation

IMAGES = Path(__file__).parents[1] / "docs" / "images"
GOLD_SET = "HPO findings"
WIDTH, HEIGHT = 1260, 760
TRAINING_MS = 20 * 60_000


def walk(page):
    def follow(*names):
        for name in names:
            page.get_by_role("link", name=name).first.click()
            page.wait_for_load_state()

    def press(name):
        with page.expect_navigation():
            page.get_by_role("button", name=name).click()

    def picture(name, height=HEIGHT):
        page.mouse.move(0, 0)
        clip = {"x": 0, "y": 0, "width": WIDTH, "height": height}
        taken = Image.open(io.BytesIO(page.screenshot(clip=clip))).convert("RGB")
        taken.quantize(method=Image.Quantize.MEDIANCUT).save(IMAGES / f"{name}.png", optimize=True)

    page.get_by_role("link", name="Review R").wait_for(timeout=TRAINING_MS)
    picture("home", 590)
    follow("Review R")
    picture("review")
    term, _ = answer(page, "s")

    page.get_by_label("Search terms").fill(term)
    page.keyboard.press("Enter")
    page.locator("main td a").first.click()
    page.locator("#drawing circle").first.wait_for()
    press("Approve")
    page.locator("#drawing circle").first.wait_for()
    picture("concept")

    follow("Gold sets", GOLD_SET, f"Mark {GOLD_SET} with the tagger")
    expect(page.locator("#job-status")).to_have_text("finished", timeout=TRAINING_MS)
    follow("Go to the gold set", "Agreement")
    picture("agreement", 620)

    follow(GOLD_SET, "Settings")
    page.get_by_label("demo", exact=True).check()
    press("Save")
    press("Annotate")
    editor.saved(page)
    page.keyboard.press("ArrowRight")
    picture("annotating", 420)

    follow("Termloom")
    press("Retrain")
    page.get_by_role("link", name="Against run").click(timeout=TRAINING_MS)
    page.wait_for_load_state()
    picture("comparison", 620)

    follow("Export", "Releases")
    page.get_by_label("Name", exact=True).fill("first")
    press("Release")
    page.get_by_role("link", name="first", exact=True).click(timeout=TRAINING_MS)
    page.wait_for_load_state()
    picture("release", 620)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trained", type=Path, help="copy this untouched demo home, to save a run")
    trained = parser.parse_args().trained
    with tempfile.TemporaryDirectory() as home, chromium() as browser:
        if trained:
            shutil.copytree(trained, Path(home) / "demo")
        demo = Installation(Path(home), url="")
        with demo.serving("demo", wait_for=r"http://\S+/demo/\S+") as link:
            page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
            page.set_default_timeout(120_000)  # Training takes every core.
            page.goto(link)
            walk(page)


if __name__ == "__main__":
    main()
