// What the editor offers to mark: the repeats of labelled strings, and a machine's suggestions.
import { isWordCharacter } from "./text-view.js";

export const keyOf = ({ start, end, label }) => `${start} ${end} ${label}`;

export class Offers {
  #found = new Map();

  constructor(view, { suggestions, labelledElsewhere }) {
    Object.assign(this, { view, labelledElsewhere, text: view.characters.join("") });
    this.suggestions = suggestions.map(([start, end, label, origin]) => ({ start, end, label, origin }));
    // Searching counts UTF-16 units.
    this.offsetOfUnit = new Uint32Array(this.text.length + 1);
    let unit = 0;
    view.characters.forEach((character, n) => {
      this.offsetOfUnit[unit] = view.start + n;
      unit += character.length;
    });
    this.offsetOfUnit[unit] = view.end;
  }

  /** Where a string occurs, but not inside a longer Latin word: BRCA1 is not in BRCA12. */
  #occurrences(words) {
    if (!this.#found.has(words)) {
      const places = [];
      const isCut = (offset) => isWordCharacter(this.view.at(offset - 1)) && isWordCharacter(this.view.at(offset));
      for (let at = this.text.indexOf(words); at >= 0; at = this.text.indexOf(words, at + 1)) {
        const [start, end] = [this.offsetOfUnit[at], this.offsetOfUnit[at + words.length]];
        if (!isCut(start) && !isCut(end)) places.push({ start, end });
      }
      this.#found.set(words, places);
    }
    return this.#found.get(words);
  }

  /**
   * Offers that overlap neither each other nor a mark. The longest string wins, and may take the
   * place of repeats inside it that were accepted earlier: those are its `replaces`.
   */
  for(marks, dismissed) {
    const owners = new Array(this.view.end - this.view.start);
    const sources = new Map(this.labelledElsewhere.map(([words, label]) => [words, [{ start: -1, label }]]));
    for (const mark of [...marks].sort((a, b) => a.start - b.start)) {
      owners.fill(mark, mark.start - this.view.start, mark.end - this.view.start);
      const words = this.view.slice(mark.start, mark.end);
      if (!sources.has(words)) sources.set(words, []);
      sources.get(words).push(mark);
    }
    const repeats = [...sources].flatMap(([words, own]) =>
      this.#occurrences(words).map((place) => {
        // A name may be a gene in one section and a protein in the next, so the last use decides.
        const { label, concept } = own.findLast((mark) => mark.start < place.start) ?? own[0];
        return { ...place, label, concept, origin: "repeat", words };
      }),
    );
    repeats.sort((a, b) => b.end - b.start - (a.end - a.start) || a.start - b.start);
    const offers = [];
    for (const offer of [...repeats, ...this.suggestions]) {
      const stretch = [offer.start - this.view.start, offer.end - this.view.start];
      const replaces = [...new Set(owners.slice(...stretch))].filter(Boolean);
      const yields = (mark) =>
        offer.words && mark.origin === "repeat" && !mark.replaces && !mark.comment &&
        offer.start <= mark.start && mark.end <= offer.end && mark.end - mark.start < offer.end - offer.start;
      if (replaces.every(yields) && !dismissed.has(`${offer.start} ${offer.end}`)) {
        offers.push({ concept: "", ...offer, comment: "", replaces });
        owners.fill(offers.at(-1), ...stretch);
      }
    }
    return offers;
  }
}
