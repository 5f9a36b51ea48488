// Pictures of one bundle's pages. Only what is still on screen when its turn comes is fetched, largest first.

import { getPreview } from "./api.js";
import { notify } from "./notices.js";
import { Component, html } from "./ui.js";

export const WIDTHS = { thumbnail: 200, page: 1000, full: 2000 };
// A browser opens six connections to a host, and a confirmation must not wait behind pictures.
const AT_ONCE = 3;
const KEPT = 400;
const RETRY_SECONDS = 5;

export class Previews {
  #pictures = new Map();
  #wanted = new Map();
  #fetching = new Set();
  #failed = new Set();
  #isOpen = true;

  /** While it is `locked`, nothing is fetched. */
  constructor(bundle, locked) {
    Object.assign(this, { bundle, locked });
  }

  /** The address of a picture for `viewer`, which is drawn again when it arrives. A smaller one may stand in. */
  urlFor(viewer, page, width, turn) {
    const keyAt = (size) => `${page}/${size}/${turn}`;
    this.forget(viewer);
    if (!this.#pictures.has(keyAt(width))) {
      this.#wanted.set(viewer, { key: keyAt(width), page, width, turn });
      queueMicrotask(() => this.#fetchMore());
    }
    const best = Object.values(WIDTHS).findLast((size) => size <= width && this.#pictures.has(keyAt(size)));
    const picture = this.#pictures.get(keyAt(best));
    // Making an address is slow, and many pictures arrive after they were scrolled away.
    return picture && (picture.url ??= URL.createObjectURL(picture.blob));
  }

  forget(viewer) {
    this.#wanted.delete(viewer);
  }

  close() {
    this.#isOpen = false;
    for (const { url } of this.#pictures.values()) URL.revokeObjectURL(url);
  }

  #fetchMore() {
    if (this.locked || !this.#isOpen || this.#fetching.size >= AT_ONCE) return;
    for (const { key, ...wish } of [...this.#wanted.values()].sort((a, b) => b.width - a.width)) {
      if (
        this.#fetching.size < AT_ONCE &&
        ![this.#pictures, this.#fetching, this.#failed].some((keys) => keys.has(key))
      )
        this.#fetch(key, wish);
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
    this.#fetchMore();
  }

  #keep(key, blob) {
    this.#pictures.set(key, { blob });
    for (const [viewer, wish] of this.#wanted) if (wish.key === key) viewer.forceUpdate();
    if (key === this.lastFailed) notify("previews", null);
    if (this.#pictures.size > KEPT) {
      const [[oldest, { url }]] = this.#pictures;
      URL.revokeObjectURL(url);
      this.#pictures.delete(oldest);
    }
  }
}

/** A page as it will be in its file, or an empty sheet while it is on its way. */
export class Picture extends Component {
  componentWillUnmount() {
    this.props.desk.previews.forget(this);
  }

  render({ desk, page, width }) {
    const url = desk.previews.urlFor(this, page, width, desk.plan.get("turn", page));
    return url ? html`<img src=${url} alt="" draggable=${false} />` : html`<span class="awaited"></span>`;
  }
}
