"""Working the annotation editor in a browser."""

from playwright.sync_api import expect

SELECT = """([start, end]) => {
  const point = (offset, isEnd) => {
    const blocks = [...document.querySelectorAll("#text > div")];
    const block = blocks.findLast((each) => Number(each.dataset.start) + isEnd <= offset);
    const nodes = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
    for (let left = offset - block.dataset.start; nodes.nextNode(); ) {
      const characters = Array.from(nodes.currentNode.data);
      const units = characters.slice(0, left).join("").length;
      if (left < characters.length + isEnd) return [nodes.currentNode, units];
      left -= characters.length;
    }
  };
  getSelection().setBaseAndExtent(...point(start, 0), ...point(end, 1));
}"""
SPANS = """(kind) => {
  const marks = [...document.querySelectorAll(`#text .${kind}`)];
  return [...new Set(marks.map((mark) => mark.dataset.span))];
}"""


def select(page, start, end):
    """By code points from the document's start."""
    page.evaluate(SELECT, [start, end])


def label(page, start, end, key):
    select(page, start, end)
    page.keyboard.press(key)


def spans(page, kind="accepted"):
    """Those on screen, of the kind 'accepted' or 'offer'."""
    found = (each.split(" ", 2) for each in page.evaluate(SPANS, kind))
    return sorted((int(start), int(end), name) for start, end, name in found)


def saved(page):
    expect(page.locator("#saving")).to_have_text("Saved", timeout=30_000)


def create_set(page, name, annotators, corpus, count, raters):
    page.goto("/gold/")
    page.get_by_role("link", name="Gene, protein and disease").click()
    page.get_by_label("Name", exact=True).fill(name)
    for person in annotators:
        page.get_by_label(person, exact=True).check()
    page.get_by_label("Raters per document").fill(str(raters))
    page.get_by_role("button", name="Save").click()
    page.get_by_label("Corpus").select_option(label=corpus)
    page.get_by_label("How many").fill(str(count))
    with page.expect_navigation():
        page.get_by_role("button", name="Sample").click()


def start_annotating(page):
    page.goto("/")
    page.get_by_role("button", name="Annotate").click()
    saved(page)
