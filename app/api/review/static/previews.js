// Pictures of one bundle's pages. Only what the last drawing asked for is fetched, largest first.

import { getPreview } from "./api.js";
import { notify } from "./notices.js";
import { html, redraw } from "./ui.js";

export const WIDTHS = { thumbnail: 200, page: 1000, full: 2000 };
// A browser opens six connections to a host, and a confirmation must not wait behind pictures.
const AT_ONCE = 3;
const KEPT = 400;
const RETRY_SECONDS = 5;

export class Previews {
  #urls = new Map();
  #wanted = new Map();
  #fetching = new Set();
  #failed = new Set();
  #isOpen = true;

  /** While it is `locked`, nothing is fetched. */
  constructor(bundle, locked) {
    Object.assign(this, { bundle, locked });
  }

  /** Call this as a drawing begins. */
  wantAfresh() {
    this.#wanted.clear();
    queueMicrotask(() => this.#fetchMore());
  }

  /** A picture's address. A smaller one, if at hand, stands in until it arrives. */
  urlOf(page, width, turn) {
    const keyAt = (size) => `${page}/${size}/${turn}`;
    if (!this.#urls.has(keyAt(width))) this.#wanted.set(keyAt(width), { page, width, turn });
    const best = Object.values(WIDTHS).findLast((size) => size <= width && this.#urls.has(keyAt(size)));
    return this.#urls.get(keyAt(best));
  }

  close() {
    this.#isOpen = false;
    for (const url of this.#urls.values()) URL.revokeObjectURL(url);
  }

  #fetchMore() {
    if (this.locked || !this.#isOpen) return;
    for (const [key, wish] of [...this.#wanted].sort(([, a], [, b]) => b.width - a.width)) {
      if (this.#fetching.size < AT_ONCE && !this.#fetching.has(key) && !this.#failed.has(key)) this.#fetch(key, wish);
    }
  }

  async #fetch(key, { page, width, turn }) {
    this.#fetching.add(key);
    try {
      const picture = await getPreview(this.bundle, page, width, turn);
      if (this.#isOpen) this.#keep(key, picture);
    } catch (problem) {
      this.#failed.add(key);
      this.lastFailed = key;
      if (this.#isOpen) notify("previews", `Page ${page + 1} cannot be shown. ${problem.message}`, "bad");
      setTimeout(() => this.#failed.delete(key) && this.#fetchMore(), RETRY_SECONDS * 1000);
    }
    this.#fetching.delete(key);
    redraw();
  }

  #keep(key, picture) {
    this.#urls.set(key, URL.createObjectURL(picture));
    if (key === this.lastFailed) notify("previews", null);
    if (this.#urls.size > KEPT) {
      const [[oldest, url]] = this.#urls;
      URL.revokeObjectURL(url);
      this.#urls.delete(oldest);
    }
  }
}

/** A page as it will be in its file, or an empty sheet while it is on its way. */
export function Picture({ desk, page, width }) {
  const url = desk.previews.urlOf(page, width, desk.plan.get("turn", page));
  return url ? html`<img src=${url} alt="" draggable=${false} />` : html`<span class="awaited"></span>`;
}
