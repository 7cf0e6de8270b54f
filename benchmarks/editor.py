"""The annotation editor in Chromium on the 21 gold patents: its speed, and the actions it saves."""

import json
from collections import Counter
from itertools import pairwise

from benchmarks import harness
from kg.annotated.reading import read_annotated
from kg.exporting import write_jsonl
from tests import editor
from tests.chromium import chromium, sign_in
from tests.installation import PASSWORD, Installation

CHARACTERS, SPANS, OPENINGS, NEW_SPANS = 50_000, 1500, 7, 40

# The page counts as open at the first frame that shows its spans.
WATCH = """{
  const afterFrame = (note) => requestAnimationFrame(() => setTimeout(note));
  const look = () => document.querySelector("#text mark")
    ? setTimeout(() => (window.opened = performance.now())) : requestAnimationFrame(look);
  requestAnimationFrame(look);
  window.delays = [];
  const note = (event) => delays.push(performance.now() - event.timeStamp);
  addEventListener("keydown", (event) => afterFrame(() => note(event)));
}"""
SCRIPT_BYTES = """performance.getEntriesByType("resource").filter((r) => r.name.endsWith(".js"))
  .reduce((sum, r) => sum + r.decodedBodySize, 0)"""
# Reads from the top and knows the gold. It sees what the page shows, and acts as a person does.
ANNOTATE = """async ([gold, select]) => {
  const choose = eval(select), actions = { labelled: 0, relabelled: 0, dismissed: 0, accepted: 0 };
  const press = (key) =>
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  const click = (mark) => mark.dispatchEvent(new MouseEvent("mouseup", { bubbles: true }));
  const offers = () => [...document.querySelectorAll("#text .offer[data-label]")];
  const wanted = new Set(gold.map((span) => span.join(" ")));
  const endOf = (mark) => Number(mark.dataset.span.split(" ")[1]);
  const dismissBefore = (place) => {
    const isWrong = (mark) => endOf(mark) <= place && !wanted.has(mark.dataset.span);
    for (let wrong; (wrong = offers().find(isWrong)); actions.dismissed++) {
      click(wrong);
      press("Delete");
    }
  };
  const label = ([start, end, name]) => {
    const offered = offers().find((mark) => mark.dataset.span.startsWith(`${start} ${end} `));
    if (offered?.dataset.label === name) return;
    if (offered) click(offered);
    else choose([start, end]);
    press(name[0]);
    actions[offered ? "relabelled" : "labelled"]++;
  };
  for (const span of gold) {
    dismissBefore(span[0]);
    label(span);
    await new Promise((resolve) => setTimeout(resolve));
  }
  // Later labels may have put wrong offers into text that was read, or displaced right ones.
  for (let before; before !== JSON.stringify(actions); ) {
    before = JSON.stringify(actions);
    dismissBefore(Infinity);
    const shown = new Set([...document.querySelectorAll("#text mark")].map((m) => m.dataset.span));
    gold.filter((span) => !shown.has(span.join(" "))).forEach(label);
  }
  actions.accepted = Number(offers().length > 0);
  press("*");
  return actions;
}"""


def patents():
    files = [harness.public_data() / f"patents/0/{part}.bio" for part in ("train", "test", "dev")]
    return read_annotated(files, Counter(), first_sentence="Abstract")


def set_up(installation, page, folder, name, texts):
    write_jsonl(folder / f"{name}.jsonl", ({"id": n, "text": t} for n, t in enumerate(texts)))
    installation.run("import_corpus", folder / f"{name}.jsonl", "--name", name)
    editor.create_set(page, name, ["annotator"], name, len(texts), raters=1)
    editor.start_annotating(page)


def dense_patent(records):
    """The patents' sentences with most spans, in their order, until both sizes are reached."""
    text, spans = "", []
    for record in records:
        for start, end, _ in record.sentences():
            own = [m.span for m in record.marks if start <= m.start < end]
            is_behind = len(spans) / SPANS < len(text) / CHARACTERS
            if len(text) < CHARACTERS and (not is_behind or len(own) / (end - start) > 0.04):
                spans += [span.shifted(len(text) - start) for span in own]
                text += record.text[start:end] + "\n"
    return text, spans


def speed(installation, page, folder, records):
    text, spans = dense_patent(records)
    set_up(installation, page, folder, "long", [text])
    token = next(c["value"] for c in page.context.cookies() if c["name"] == "csrftoken")
    edit = {"token": "all", "add": [[*span, "hand", "", ""] for span in spans]}
    page.request.post(f"{page.url}edit/", data=edit, headers={"X-CSRFToken": token})
    page.add_init_script(WATCH)
    session, openings = page.context.new_cdp_session(page), []
    for _ in range(OPENINGS):
        session.send("Network.clearBrowserCache")
        page.goto(page.url)
        openings.append(page.wait_for_function("window.opened").json_value())
    shown = len(editor.spans(page))
    free = [a.end + 2 for a, b in pairwise(spans) if b.start - a.end > 12]
    for start in free[:: len(free) // NEW_SPANS][:NEW_SPANS]:
        editor.select(page, start, start + 4)
        page.evaluate("getSelection().anchorNode.parentNode.scrollIntoView({block: 'center'})")
        page.wait_for_timeout(150)
        page.keyboard.press("g")
        editor.saved(page)
    return {
        "characters": len(text),
        "spans": shown,
        "spans_added": len(editor.spans(page)) - shown,
        "open_with_empty_cache": harness.percentiles(openings),
        "key_to_new_span": harness.percentiles(page.evaluate("delays")),
        "script_kb": round(page.evaluate(SCRIPT_BYTES) / 1000),
    }


def effort(installation, page, folder, records):
    set_up(installation, page, folder, "patents", [record.text for record in records])
    actions = Counter()
    for _ in records:
        gold = records[int(page.locator("h1 .id").inner_text())].marks
        actions.update(page.evaluate(ANNOTATE, [[list(m.span) for m in gold], editor.SELECT]))
        editor.saved(page)
        with page.expect_navigation():
            page.keyboard.press("Control+Enter")
    installation.run("export_gold", "patents", "-o", folder / "made.jsonl")
    made = [json.loads(line) for line in (folder / "made.jsonl").open()]
    right = sum(
        [tuple(s.values()) for s in each["spans"]]
        == [m.span for m in records[int(each["id"])].marks]
        for each in made
    )
    spans = sum(len(record.marks) for record in records)
    return {
        "patents_reproduced_exactly": right,
        "span_by_span": spans,
        "actions": actions,
        "share": round(actions.total() / spans, 3),
    }


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("parts", nargs="+", choices=["speed", "effort"])
    options, records = parser.parse_args(), patents()
    for part in options.parts:
        with (
            harness.workplace(None) as folder,
            Installation(folder / "home") as installation,
            chromium() as browser,
        ):
            installation.add_user("annotator", "curator")
            with installation.serving() as url:
                page = sign_in(browser, url, "annotator", PASSWORD)
                measure = speed if part == "speed" else effort
                harness.report(**measure(installation, page, folder, records))


if __name__ == "__main__":
    main()
