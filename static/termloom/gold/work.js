// An annotator's marks and dismissals, with undo and redo. The server applies the same changes.
import { keyOf } from "./offers.js";

const place = ({ start, end, label }) => [start, end, label];
const row = (mark) => [...place(mark), mark.origin, mark.concept, mark.comment];
const fromRow = ([start, end, label, origin, concept, comment]) => ({ start, end, label, origin, concept, comment });

export class Work {
  done = [];
  undone = [];

  /** `send` is given each change as the server wants it. */
  constructor(send) {
    this.send = send;
  }

  /** Start again from the server's state and the edits that it does not have yet. */
  load({ marks, dismissed }, unsaved) {
    this.marks = new Map();
    this.dismissed = new Set();
    for (const edit of [{ add: marks, dismiss: dismissed }, ...unsaved]) this.#apply(edit);
  }

  #apply({ remove = [], add = [], dismiss = [], restore = [] }) {
    for (const each of remove) this.marks.delete(keyOf(fromRow(each)));
    for (const mark of add.map(fromRow)) this.marks.set(keyOf(mark), mark);
    for (const [start, end] of dismiss) this.dismissed.add(`${start} ${end}`);
    for (const [start, end] of restore) this.dismissed.delete(`${start} ${end}`);
  }

  #perform({ remove, add, dismiss, restore }) {
    const edit = { remove: remove.map(row), add: add.map(row), dismiss: dismiss.map(place), restore: restore.map(place) };
    this.#apply(edit);
    this.send(edit);
  }

  change({ remove = [], add = [], dismiss = [] }) {
    this.done.push({ remove, add, dismiss, restore: [] });
    this.undone = [];
    this.#perform(this.done.at(-1));
  }

  /** Take back the last change of one list, and put its reverse on the other. Returns that. */
  reverse(from, to) {
    const last = from.pop();
    if (!last) return null;
    to.push({ remove: last.add, add: last.remove, dismiss: last.restore, restore: last.dismiss });
    this.#perform(to.at(-1));
    return to.at(-1);
  }
}
