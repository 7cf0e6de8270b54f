// Edits on their way to the server. Each waits in local storage until the server has answered,
// so a closed tab or a crash loses none, and its token makes sending it twice harmless.

const RETRY_MS = 1500;
const TIMEOUT_MS = 20000;
const REFUSED = 409;
const REASONS = {
  401: gettext("You are signed out. Sign in again in another tab, and they will be sent."),
  403: gettext("The server does not let you save here. Sign in again as yourself, or ask the set's lead."),
  423: gettext("This passage was finished in another tab. Reload the page and reopen it."),
};

export const changesSpans = (edit) => ["remove", "add", "dismiss", "restore", "unrelate", "relate"].some((name) => edit[name]?.length);

export class Outbox {
  #sending = false;
  #clock = 0;

  /** `onState` gets the server's marks when they differ from ours, and `onStatus` how saving goes. */
  constructor({ key, url, revision }, onState, onStatus) {
    Object.assign(this, { url, revision, onState, onStatus, prefix: `termloom-edit ${key} `, reason: "" });
    this.waiting = this.#stored();
  }

  #stored() {
    const names = Object.keys(localStorage).filter((name) => name.startsWith(this.prefix));
    return names.sort().map((name) => ({ name, edit: JSON.parse(localStorage.getItem(name)) }));
  }

  /** Send what other tabs have not managed to. Returns whether there was any. */
  adoptOthers() {
    const isForeign = ({ name, edit }) => changesSpans(edit) && !this.waiting.some((own) => own.name === name);
    const others = this.#stored().filter(isForeign);
    this.waiting.push(...others.map((entry) => ({ ...entry, isForeign: true })));
    this.send();
    return others.length > 0;
  }

  get unsaved() {
    return this.waiting.map(({ edit }) => edit).filter(changesSpans);
  }

  add(changes) {
    const token = [...crypto.getRandomValues(new Uint32Array(3))].join("-");
    this.#clock = Math.max(this.#clock + 1, Date.now());
    const entry = { name: `${this.prefix}${this.#clock} ${token}`, edit: { ...changes, token } };
    this.waiting.push(entry);
    try {
      localStorage.setItem(entry.name, JSON.stringify(entry.edit));
    } finally {
      this.send();
    }
  }

  async send() {
    this.onStatus();
    if (this.#sending) return;
    this.#sending = true;
    while (this.waiting.length) {
      this.reason = await this.#deliver(this.waiting[0]).catch(() => gettext("The server cannot be reached. Trying again."));
      this.onStatus();
      if (this.reason) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.#sending = false;
  }

  /** Returns why the edit has to wait, or "" once it is settled. */
  async #deliver({ name, edit, isForeign }) {
    const expected = isForeign ? "" : `?expect=${this.revision + changesSpans(edit)}`;
    const response = await fetch(this.url + expected, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-CSRFToken": csrfToken() },
      body: JSON.stringify(edit),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (!response.ok && response.status !== REFUSED) {
      return REASONS[response.status] ?? interpolate(gettext("The server failed (%(status)s). Trying again."), { status: response.status }, true);
    }
    const answer = await response.json();
    localStorage.removeItem(name);
    this.waiting.shift();
    this.revision = answer.revision;
    if (answer.marks) this.onState(answer);
    return "";
  }
}

/** Read anew each time, because signing in again changes it. */
export const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
