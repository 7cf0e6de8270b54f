// Text with marked stretches. Every offset here counts code points from the document's start.

// Only the blocks that change are drawn again, and only those on screen are laid out.
const LONGEST_BLOCK = 1500;
const SENTENCE_END = /[。！？；]|[.!?] /u;
const WORD_CHARACTER = /(?!\p{Script=Han})[\p{L}\p{N}\p{M}]/u;
const COMBINING = /\p{M}|\u200d|\p{Emoji_Modifier}/u;

export const isWordCharacter = (character) => character !== undefined && WORD_CHARACTER.test(character);
export const overlap = (a, b) => a.start < b.end && b.start < a.end;

export class TextView {
  constructor(element, { text, offset, language, labels, titleEnd = 0 }) {
    Object.assign(this, { element, language, start: offset, characters: Array.from(text) });
    this.end = offset + this.characters.length;
    this.colours = new Map(labels.map((label) => [label.name, label.colour]));
    this.words = new Intl.Segmenter(language, { granularity: "word" });
    this.blocks = [];
    let start = offset;
    for (let end = offset + 1; end <= this.end; end++) {
      const long = end - start > LONGEST_BLOCK && SENTENCE_END.test(this.slice(end - 2, end));
      if (long || end === this.end || end === titleEnd + 1 && titleEnd || this.at(end - 1) === "\n") {
        const block = document.createElement("div");
        block.dataset.start = start;
        block.style.containIntrinsicBlockSize = `auto ${Math.ceil((end - start) / (language === "zh" ? 50 : 100))}lh`;
        this.blocks.push({ start, end, element: block, drawn: null });
        start = end;
      }
    }
    element.append(...this.blocks.map((block) => block.element));
  }

  at(offset) {
    return this.characters[offset - this.start];
  }

  slice(start, end) {
    return this.characters.slice(Math.max(start - this.start, 0), end - this.start).join("");
  }

  blockIndexAt(offset) {
    let [low, high] = [0, this.blocks.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.blocks[middle].start <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** Each item has a start, an end, a label and the `classes` that style it. */
  draw(items) {
    const within = new Map();
    for (const item of items) {
      for (let n = this.blockIndexAt(item.start); this.blocks[n]?.start < item.end; n++) {
        if (!within.has(n)) within.set(n, []);
        within.get(n).push(item);
      }
    }
    this.blocks.forEach((block, n) => {
      const own = (within.get(n) ?? []).sort((a, b) => a.start - b.start || b.end - a.end);
      const drawn = own.map((item) => `${item.start} ${item.end} ${item.label} ${item.classes}`).join();
      if (drawn !== block.drawn) block.element.replaceChildren(...this.#pieces(block, own));
      block.drawn = drawn;
    });
  }

  *#pieces(block, items) {
    const inside = items.flatMap((item) => [item.start, item.end]).filter((x) => x > block.start && x < block.end);
    const cuts = [...new Set([block.start, ...inside, block.end])].sort((a, b) => a - b);
    for (let n = 1; n < cuts.length; n++) {
      const piece = { start: cuts[n - 1], end: cuts[n] };
      let node = this.slice(piece.start, piece.end);
      for (const item of items.filter((each) => overlap(each, piece)).reverse()) {
        const mark = document.createElement("mark");
        mark.className = item.classes;
        mark.style.setProperty("--label", this.colours.get(item.label) ?? "var(--edge)");
        mark.dataset.span = `${item.start} ${item.end} ${item.label}`;
        // The label is drawn by the stylesheet, so that it is no part of any selection.
        if (item.end === piece.end && item.label) mark.dataset.label = item.label;
        mark.append(node);
        node = mark;
      }
      yield node;
    }
  }

  #offsetOf(node, offset) {
    const block = (node.nodeType === Node.TEXT_NODE ? node.parentNode : node).closest("[data-start]");
    const before = new Range();
    before.setStart(block ?? this.element, 0);
    before.setEnd(node, offset);
    return Math.min((block ? Number(block.dataset.start) : this.start) + Array.from(before.toString()).length, this.end);
  }

  #range() {
    const range = getSelection().rangeCount ? getSelection().getRangeAt(0) : null;
    return range && !range.collapsed && range.intersectsNode(this.element) ? range : null;
  }

  /** A drag that ends in the side panel selects all the rest of the text, which nobody means. */
  selectionStrays() {
    return Boolean(this.#range()) && !this.element.contains(this.#range().commonAncestorContainer);
  }

  /** The selected stretch without white space around it: whole words in English, or null. */
  selected() {
    const range = this.#range();
    if (!range || this.selectionStrays()) return null;
    let start = this.#offsetOf(range.startContainer, range.startOffset);
    let end = this.#offsetOf(range.endContainer, range.endOffset);
    while (start < end && !this.at(start).trim()) start++;
    while (start < end && !this.at(end - 1).trim()) end--;
    if (start === end) return null;
    while (this.splitsUnit(start, this.language !== "zh")) start--;
    while (this.splitsUnit(end, this.language !== "zh")) end++;
    return { start, end };
  }

  /** Whether a boundary here would cut a character from its accent or, with `words`, cut a word. */
  splitsUnit(offset, words) {
    if (offset <= this.start || offset >= this.end) return false;
    const [before, after] = [this.at(offset - 1), this.at(offset)];
    return COMBINING.test(after) || before === "\u200d" || (words && isWordCharacter(before) && isWordCharacter(after));
  }

  /** Where a span's "start" or "end" goes when moved one word or character; null at the edge. */
  moved(offset, side, direction, byWord) {
    const first = Math.max(offset - 80, this.start);
    const stops = [];
    let position = first;
    for (const { segment } of this.words.segment(this.slice(first, offset + 80))) {
      stops.push((position += Array.from(segment).length));
    }
    for (let to = offset + direction; to >= this.start && to <= this.end; to += direction) {
      const inner = this.at(side === "start" ? to : to - 1);
      const fits = !byWord || to === this.start || stops.includes(to);
      if (inner?.trim() && fits && !this.splitsUnit(to, false)) return to;
    }
    return null;
  }

  /** The first character on screen, near enough. */
  place() {
    const top = document.querySelector(".toolbar").getBoundingClientRect().bottom;
    const box = this.element.getBoundingClientRect();
    const caret = document.caretPositionFromPoint?.(box.left + 20, Math.max(top, box.top) + 20);
    return caret && this.element.contains(caret.offsetNode) ? this.#offsetOf(caret.offsetNode, caret.offset) : null;
  }

  scrollTo(offset) {
    this.blocks[this.blockIndexAt(offset)].element.scrollIntoView({ block: "start" });
  }
}
