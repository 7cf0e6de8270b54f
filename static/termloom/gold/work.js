// An annotator's marks, relations and dismissals, with undo and redo. The server applies the same changes.
import { keyOf } from "./offers.js";
import { overlap } from "./text-view.js";

const place = ({ start, end, label }) => [start, end, label];
const row = (mark) => [...place(mark), mark.origin, mark.concept, mark.comment];
const fromRow = ([start, end, label, origin, concept, comment]) => ({ start, end, label, origin, concept, comment });

// An end of a relation is a span or, in imported work, a concept's id.
const fromEnd = (end) => (typeof end === "string" ? end : fromRow(end));
const link = ({ head, tail, label }) => [place(head), place(tail), label];
export const endKey = (end) => (typeof end === "string" ? end : keyOf(end));
export const spansOf = ({ head, tail }) => (typeof head === "string" ? [] : [head, tail]);

export class Work {
  done = [];
  undone = [];

  /** `send` is given each change as the server wants it. */
  constructor(send, symmetricLabels) {
    this.send = send;
    this.symmetric = new Set(symmetricLabels);
  }

  relationKey({ head, tail, label }) {
    const ends = [head, tail].map(endKey);
    return JSON.stringify([...(this.symmetric.has(label) ? ends.sort() : ends), label]);
  }

  /** Start again from the server's state and the edits that it does not have yet. */
  load({ marks, dismissed, relations }, unsaved) {
    this.marks = new Map();
    this.dismissed = new Set();
    this.relations = new Map();
    for (const edit of [{ add: marks, dismiss: dismissed, relate: relations }, ...unsaved]) this.#apply(edit);
  }

  #apply({ remove = [], add = [], dismiss = [], restore = [], unrelate = [], relate = [] }) {
    const fromLink = ([head, tail, label]) => ({ head: fromEnd(head), tail: fromEnd(tail), label, isSymmetric: this.symmetric.has(label) });
    for (const each of unrelate.map(fromLink)) this.relations.delete(this.relationKey(each));
    for (const each of relate.map(fromLink)) this.relations.set(this.relationKey(each), each);
    for (const each of remove) this.marks.delete(keyOf(fromRow(each)));
    for (const mark of add.map(fromRow)) this.marks.set(keyOf(mark), mark);
    for (const [start, end] of dismiss) this.dismissed.add(`${start} ${end}`);
    for (const [start, end] of restore) this.dismissed.delete(`${start} ${end}`);
  }

  #perform({ remove, add, dismiss, restore, unrelate, relate }) {
    const edit = { remove: remove.map(row), add: add.map(row), dismiss: dismiss.map(place), restore: restore.map(place) };
    Object.assign(edit, { unrelate: unrelate.map(link), relate: relate.map(link) });
    this.#apply(edit);
    this.send(edit);
  }

  /** A span's relations pass to the span that takes its place, and otherwise go with it. */
  #following(remove, add) {
    const gone = new Set(remove.map(keyOf)).difference(new Set(add.map(keyOf)));
    const heir = (span) => (gone.has(keyOf(span)) ? add.find((mark) => overlap(mark, span)) : span);
    const unrelate = [...this.relations.values()].filter((each) => spansOf(each).some((span) => gone.has(keyOf(span))));
    const relate = unrelate
      .map(({ head, tail, label }) => ({ head: heir(head), tail: heir(tail), label }))
      .filter((each) => each.head && each.tail && keyOf(each.head) !== keyOf(each.tail) && !this.relations.has(this.relationKey(each)));
    return { unrelate, relate };
  }

  change({ remove = [], add = [], dismiss = [], ...relations }) {
    this.done.push({ remove, add, dismiss, restore: [], ...this.#following(remove, add), ...relations });
    this.undone = [];
    this.#perform(this.done.at(-1));
  }

  /** Take back the last change of one list, and put its reverse on the other. Returns that. */
  reverse(from, to) {
    const last = from.pop();
    if (!last) return null;
    to.push({ remove: last.add, add: last.remove, dismiss: last.restore, restore: last.dismiss, unrelate: last.relate, relate: last.unrelate });
    this.#perform(to.at(-1));
    return to.at(-1);
  }
}
