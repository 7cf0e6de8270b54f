// The panel about the current span: its comment and its concept.

const SEARCH_DELAY_MS = 120;
const ORIGINS = {
  repeat: pgettext("why a span is offered", "repeat"),
  dictionary: pgettext("why a span is offered", "dictionary"),
  tagger: pgettext("why a span is offered", "tagger"),
  file: pgettext("why a span is offered", "imported"),
};
const byId = (id) => document.getElementById(id);

export class Details {
  /** `update` is given a mark and the fields of it to change. */
  constructor(view, update) {
    Object.assign(this, { view, comment: byId("comment"), search: byId("concept-search"), hits: byId("concept-hits") });
    this.comment.addEventListener("change", () => update(this.mark, { comment: this.comment.value.trim() }));
    byId("unlink").addEventListener("click", () => update(this.mark, { concept: "" }));
    this.hits.addEventListener("click", ({ target }) => target.value && update(this.mark, { concept: target.value }));
    this.search.addEventListener("focus", () => {
      this.search.value ||= view.slice(this.mark.start, this.mark.end);
      this.search.select();
      this.#find();
    });
    this.search.addEventListener("input", () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.#find(), SEARCH_DELAY_MS);
    });
    this.search.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      const { mark, listed } = this;
      const link = ([best]) => best && update(mark, { concept: best[0] });
      // The hits on screen may belong to what was typed before.
      if (listed?.query === this.search.value) link(listed.concepts);
      else this.linking = this.#find().then(link);
    });
  }

  async #find() {
    clearTimeout(this.timer);
    const query = this.search.value;
    try {
      const response = await fetch(`${this.search.dataset.url}?q=${encodeURIComponent(query)}`);
      const { concepts } = await response.json();
      if (query === this.search.value) this.#list(query, concepts);
      return concepts;
    } catch {
      showProblem(gettext("Concepts cannot be searched now, so nothing was linked."));
      return [];
    }
  }

  #list(query, concepts) {
    this.listed = { query, concepts };
    const buttons = concepts.map(([value, name]) =>
      Object.assign(document.createElement("button"), { value, textContent: `${name} (${value})`, className: "small" }),
    );
    this.hits.replaceChildren(...(buttons.length ? buttons : [gettext("No concept matches.")]));
  }

  show(mark, isOffer) {
    byId("span-details").hidden = !mark;
    byId("no-span").hidden = Boolean(mark);
    if (mark !== this.mark) {
      this.comment.value = mark?.comment ?? "";
      this.search.value = "";
      clearTimeout(this.timer);
      this.hits.replaceChildren();
    }
    this.mark = mark;
    if (!mark) return;
    byId("span-words").textContent = this.view.slice(mark.start, mark.end).slice(0, 200);
    byId("span-label").textContent = isOffer ? interpolate(gettext("%(label)s? Offered: %(origin)s"), { label: mark.label, origin: ORIGINS[mark.origin] }, true) : mark.label;
    byId("span-concept").textContent = mark.concept;
    byId("unlink").hidden = !mark.concept;
    for (const part of document.querySelectorAll("[data-for]")) part.hidden = (part.dataset.for === "offer") !== isOffer;
  }
}
