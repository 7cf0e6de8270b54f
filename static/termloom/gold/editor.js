// The annotation editor. Keys reach its buttons through page.js.
import { Details } from "./details.js";
import { keyOf, Offers } from "./offers.js";
import { csrfToken, Outbox } from "./outbox.js";
import { Relating } from "./relating.js";
import { overlap, TextView } from "./text-view.js";
import { Work } from "./work.js";

const IDLE_SECONDS = 60;
const REPORT_DELAY_MS = 2000;

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("editor-data").textContent);
const view = new TextView(byId("text"), data);
const offering = new Offers(view, data);
const work = new Work((edit) => outbox.add({ ...edit, seconds: takeSeconds() }), data.symmetric);
const outbox = new Outbox(data, loadState, showStatus);
const details = new Details(view, update);
const relating = new Relating(view, work, { current: () => work.marks.get(current), change, show, draw });
let offers = [];
let current = null; // the key of a mark or of an offer
let [lastActive, seconds, reportTimer] = [performance.now(), 0, 0];

const currentItem = () => work.marks.get(current) ?? offers.find((offer) => keyOf(offer) === current);

function draw() {
  relating.check();
  const related = relating.classes();
  const item = (kind) => (span) => {
    const classes = [kind, span.comment && "flagged", span.concept && "linked", related.get(keyOf(span)), keyOf(span) === current && "current"];
    return { ...span, classes: classes.filter(Boolean).join(" ") };
  };
  view.draw([...[...work.marks.values()].map(item("accepted")), ...offers.map(item("offer"))]);
  relating.draw();
  details.show(data.finished || relating.isActive ? null : currentItem(), !work.marks.has(current));
  byId("counts").textContent = interpolate(gettext("%(count)s marked"), { count: work.marks.size }, true);
  byId("no-span").parentNode.hidden = relating.isActive;
  if (data.finished) return;
  byId("offer-count").textContent = offers.length;
  byId("accept-all").disabled = !offers.length;
  byId("finish-words").textContent = work.marks.size ? gettext("Finish") : gettext("Finish: no entities");
}

function refresh() {
  offers = data.finished ? [] : offering.for(work.marks.values(), work.dismissed);
  draw();
}

function loadState(state) {
  if (state.problem) {
    showProblem(interpolate(gettext("Your last change was not saved. %(reason)s"), { reason: state.problem }, true));
    work.done = [];
  }
  work.load(state, data.finished ? [] : outbox.unsaved);
  refresh();
}

function showStatus() {
  const [count, status] = [outbox.unsaved.length, byId("saving")];
  const isStuck = count && outbox.reason;
  const stuck = interpolate(gettext("Changes not saved yet: %(count)s. %(reason)s"), { count, reason: outbox.reason }, true);
  status.textContent = isStuck ? stuck : count ? gettext("Saving…") : gettext("Saved");
  status.className = isStuck ? "notice error" : "muted";
}

function takeSeconds() {
  const spent = seconds;
  seconds = 0;
  return spent;
}

/** Time counts while the annotator does something at least once a minute. */
function noteActivity() {
  const now = performance.now();
  seconds += Math.min((now - lastActive) / 1000, IDLE_SECONDS);
  lastActive = now;
  clearTimeout(reportTimer);
  reportTimer = setTimeout(() => outbox.reason || outbox.add({ seconds: takeSeconds(), place: view.place() }), REPORT_DELAY_MS);
}

function change(changes, focus) {
  showProblem("");
  work.change(changes);
  current = focus ? keyOf(focus) : current;
  refresh();
}

const inTheWay = (span, own) =>
  [...work.marks.values()].filter((mark) => mark !== own && (data.overlaps ? keyOf(mark) === keyOf(span) : overlap(mark, span)));

function replace(old, fields) {
  const mark = { ...old, ...fields };
  if (mark.start >= mark.end) return;
  if (inTheWay(mark, old).length) return showProblem(gettext("That would overlap another span."));
  const moved = keyOf(mark) !== keyOf(old);
  change({ remove: [old], add: [moved ? { ...mark, origin: "hand" } : mark] }, keyOf(old) === current && mark);
}

/** A search takes time, in which its span may have changed. */
function update(earlier, fields) {
  const mark = work.marks.get(keyOf(earlier));
  if (mark) replace(mark, fields);
  else showProblem(gettext("The span changed before its concept was found. Link it again."));
}

/** A new span takes the place of those it overlaps, unless the set allows overlaps. */
function label(name) {
  const [selected, item] = [view.selected(), currentItem()];
  if (view.selectionStrays()) return showProblem(gettext("The selection runs outside the text. Select it again."));
  if (!selected && work.marks.has(current)) return replace(item, { label: name });
  if (!selected && item?.label === name) return accept([item]);
  if (!selected && !item) return showProblem(gettext("Select some text first."));
  const { start, end } = selected ?? item;
  const old = inTheWay({ start, end, label: name });
  const comment = [...new Set(old.map((mark) => mark.comment).filter(Boolean))].join(" / ");
  const concept = old.find((mark) => mark.start === start && mark.end === end)?.concept ?? "";
  const mark = { start, end, label: name, origin: "hand", concept, comment };
  getSelection().removeAllRanges();
  change({ remove: old, add: [mark] }, mark);
}

function accept(chosen) {
  const add = chosen.map(({ replaces, words, ...mark }) => mark);
  if (add.length) change({ remove: chosen.flatMap((offer) => offer.replaces), add });
}

function step(direction, among = [...work.marks.values(), ...(relating.head ? [] : offers)]) {
  relating.chosen = null;
  const order = (a, b) => direction * (a.start - b.start || a.end - b.end || a.label.localeCompare(b.label));
  const [start, end, ...name] = current?.split(" ") ?? [view.place() ?? view.start, 0];
  const from = { start: Number(start), end: Number(end), label: name.join(" ") };
  const next = among.filter((item) => order(item, from) > 0).sort(order)[0];
  if (next) show(next);
  else draw();
}

function show(item) {
  current = item ? keyOf(item) : null;
  getSelection().removeAllRanges();
  refresh();
  byId("text").querySelector(".current")?.scrollIntoView({ block: "nearest" });
}

function reverse(from, to) {
  const changes = work.reverse(from, to);
  const items = Object.values(changes ?? {}).flat();
  if (changes) show(changes.add[0] ?? items[0].head ?? items[0]);
}

function offersAlike() {
  const words = (item) => view.slice(item.start, item.end);
  const wanted = words(currentItem());
  return offers.filter((offer) => words(offer) === wanted);
}

const ACTIONS = {
  ...relating.actions,
  label: ({ name }) => label(name),
  previous: () => step(-1),
  next: () => step(1),
  undo: () => reverse(work.done, work.undone),
  redo: () => reverse(work.undone, work.done),
  acceptAll: () => accept(offers),
  accept() {
    accept([currentItem()]);
    step(1, offers);
  },
  acceptAlike: () => accept(offersAlike()),
  dismissAlike: () => offersAlike().length && change({ dismiss: offersAlike() }),
  remove() {
    // What is taken away is also dismissed, or it would be offered again at once.
    const [item, isMark] = [currentItem(), work.marks.has(current)];
    change({ remove: isMark ? [item] : [], dismiss: [item] });
    if (!isMark) step(1, offers);
  },
  move({ side, direction, unit }) {
    const mark = currentItem();
    const to = view.moved(mark[side], side, Number(direction), unit === "word");
    if (to !== null) replace(mark, { [side]: to });
  },
};

async function finish(event) {
  event.preventDefault();
  const { target: form, submitter } = event;
  showProblem("");
  await details.linking;
  if (outbox.adoptOthers()) return showProblem(gettext("Another tab had unsent changes. Look at them, then finish."));
  if (submitter.value === "with-offers") accept(offers);
  if (offers.length && !submitter.value) return byId("offers-left").showModal();
  byId("offers-left").close();
  document.activeElement.blur();
  outbox.add({ seconds: takeSeconds() });
  while (outbox.waiting.length && !outbox.reason) await new Promise((resolve) => setTimeout(resolve, 20));
  if (outbox.reason) return showProblem(interpolate(gettext("Not finished, because your changes cannot be saved now. %(reason)s"), { reason: outbox.reason }, true));
  if (!byId("problem").hidden) return;
  form.elements.revision.value = outbox.revision;
  form.elements.no_entities.value = work.marks.size ? "" : "yes";
  form.elements.csrfmiddlewaretoken.value = csrfToken();
  form.submit();
}

/** Finished work can still be looked through. */
function listenToChoices() {
  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-action]");
    if (button) ACTIONS[button.dataset.action](button.dataset);
  });
  // No click comes if the press saved a comment, because that draws the pressed span anew.
  byId("text").addEventListener("mouseup", ({ target, button }) => {
    if (button || !getSelection().isCollapsed) return;
    current = target.closest("mark")?.dataset.span ?? null;
    relating.chosen = null;
    draw();
  });
  addEventListener("resize", () => relating.drawArrows());
}

function listen() {
  // Once text is selected, keys are the spans' again. Drawing the text would drop the selection.
  document.addEventListener("selectionchange", () => {
    if (!relating.isActive || !view.selected()) return;
    relating.leave();
    relating.draw();
  });
  byId("text").addEventListener("mousedown", ({ button, shiftKey }) => button || shiftKey || getSelection().removeAllRanges());
  // A button must take neither the selection nor the keys away from the text.
  document.addEventListener("mousedown", (event) => {
    if (!event.target.closest("[data-action]")) return;
    event.preventDefault();
    document.activeElement.blur(); // which saves a comment that is being typed
  });
  const removal = () => (relating.isActive ? relating.chosen && "remove-relation" : currentItem() && "remove");
  document.addEventListener("keydown", (event) => {
    const endsComment = event.target === details.comment && event.key === "Enter";
    if ((event.target.matches(TYPING) && !endsComment) || event.target.closest("dialog") || event.altKey) return;
    const key = event.key.toLowerCase();
    const combined = { z: event.shiftKey ? "redo" : "undo", y: "redo", enter: "finish-button" }[key];
    const id = event.ctrlKey || event.metaKey ? combined : key === "backspace" && removal();
    if (!id) return;
    event.preventDefault();
    byId(id).click();
  });
  byId("finish").addEventListener("submit", finish);
  for (const name of ["keydown", "pointerdown", "scroll"]) addEventListener(name, noteActivity, { capture: true, passive: true });
  addEventListener("beforeunload", (event) => {
    document.activeElement.blur();
    if (outbox.unsaved.length && outbox.reason) event.preventDefault();
  });
}

loadState(data);
if (data.place > view.start) view.scrollTo(data.place);
listenToChoices();
if (!data.finished) listen();
outbox.send();
