// Relating spans in the editor: choosing the two ends, the list of relations, and their arrows.
import { drawArrows } from "./arrows.js";
import { keyOf } from "./offers.js";
import { endKey, spansOf } from "./work.js";

const byId = (id) => document.getElementById(id);
const SHOWN_CHARACTERS = 60;

export class Relating {
  head = null; // the key of the span from which a relation is being drawn
  chosen = null; // the key of the relation that keys act on

  /** `editor` has the `current()` mark, and can `change`, `show` a span and `draw`. */
  constructor(view, work, editor) {
    Object.assign(this, { view, work, editor, list: byId("relations") });
  }

  get isActive() {
    return Boolean(this.head ?? this.chosen);
  }

  get #relation() {
    return this.work.relations.get(this.chosen);
  }

  #inOrder() {
    const places = (relation) => [...spansOf(relation).map((span) => span.start), Infinity, Infinity].sort((a, b) => a - b);
    const order = ([keyA, a], [keyB, b]) => places(a)[0] - places(b)[0] || places(a)[1] - places(b)[1] || keyA.localeCompare(keyB);
    return [...this.work.relations].sort(order);
  }

  #words(end) {
    return typeof end === "string" ? end : this.view.slice(end.start, Math.min(end.end, end.start + SHOWN_CHARACTERS));
  }

  /** For each span that has relations, the classes that style it. */
  classes() {
    const found = new Map([...this.work.relations.values()].flatMap(spansOf).map((span) => [keyOf(span), "related"]));
    for (const key of this.#relation ? spansOf(this.#relation).map(keyOf) : [this.head]) found.set(key, "related end");
    return found;
  }

  /** Call it before drawing, as an edit may have taken away what was chosen. */
  check() {
    if (!this.work.marks.has(this.head)) this.head = null;
    if (!this.#relation) this.chosen = null;
  }

  draw() {
    if (!this.list) return;
    const current = this.editor.current();
    this.list.replaceChildren(...this.#inOrder().map(([key, relation]) => this.#row(key, relation)));
    byId("no-relations").hidden = this.work.relations.size > 0;
    this.drawArrows();
    if (!byId("relation-labels")) return;
    byId("span-labels").hidden = this.isActive;
    byId("relation-labels").hidden = !this.isActive;
    byId("relation-actions").hidden = !this.chosen;
    byId("next-relation").hidden = !this.work.relations.size;
    byId("relation-prompt").textContent = this.#prompt(current);
  }

  /** Whether it belongs to the current span. */
  #isOwn(relation) {
    const current = this.editor.current();
    return Boolean(current) && spansOf(relation).some((span) => keyOf(span) === keyOf(current));
  }

  drawArrows() {
    drawArrows(this.view.element, this.#relation ? [this.#relation] : [...this.work.relations.values()].filter((each) => this.#isOwn(each)));
  }

  #prompt(current) {
    if (!this.isActive) return "";
    const { head, tail } = this.#relation ?? { head: this.work.marks.get(this.head), tail: current };
    if (tail && tail !== head) return `${this.#words(head)} → ${this.#words(tail)}`;
    return interpolate(gettext("%(head)s → choose the other span with a click or the arrow keys"), { head: this.#words(head) }, true);
  }

  #row(key, relation) {
    const row = byId("relation-row").content.firstElementChild.cloneNode(true);
    const [head, label, tail] = row.querySelectorAll("span");
    head.textContent = this.#words(relation.head);
    label.textContent = `${relation.label} ${relation.isSymmetric ? "↔" : "→"}`;
    tail.textContent = this.#words(relation.tail);
    row.classList.toggle("own", this.#isOwn(relation));
    row.classList.toggle("chosen", key === this.chosen);
    for (const button of row.querySelectorAll("button")) button.dataset.relation = key;
    return row;
  }

  leave() {
    this.head = this.chosen = null;
  }

  choose(key) {
    this.leave();
    this.chosen = key;
    this.editor.show(spansOf(this.#relation)[0]);
    this.list.querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
  }

  #replace(fields) {
    const [old, relation] = [this.#relation, { ...this.#relation, ...fields }];
    const key = this.work.relationKey(relation);
    if (key === this.chosen) return;
    if (this.work.relations.has(key)) return showProblem(gettext("That relation is there already."));
    this.chosen = key;
    this.editor.change({ unrelate: [old], relate: [relation] });
  }

  #make(label) {
    const relation = { head: this.work.marks.get(this.head), tail: this.editor.current(), label };
    if (!relation.tail || endKey(relation.tail) === this.head) return showProblem(gettext("Choose another marked span first."));
    if (this.work.relations.has(this.work.relationKey(relation))) return showProblem(gettext("That relation is there already."));
    this.leave();
    this.editor.change({ relate: [relation] }, relation.head);
  }

  actions = {
    relate: () => {
      this.leave();
      this.head = keyOf(this.editor.current());
      showProblem("");
      this.editor.draw();
    },
    stopRelating: () => {
      this.leave();
      this.editor.draw();
    },
    relationLabel: ({ name }) => (this.chosen ? this.#replace({ label: name }) : this.#make(name)),
    reverseRelation: () => this.#replace({ head: this.#relation.tail, tail: this.#relation.head }),
    removeRelation: ({ relation = this.chosen }) => this.editor.change({ unrelate: [this.work.relations.get(relation)] }),
    chooseRelation: ({ relation }) => this.choose(relation),
    nextRelation: () => {
      const keys = this.#inOrder().map(([key]) => key);
      this.choose(keys[(keys.indexOf(this.chosen) + 1) % keys.length]);
    },
  };
}
