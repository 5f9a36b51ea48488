// Pictures of one bundle's pages. Only what is still wanted when its turn comes is fetched, largest first.

import { getPreview } from "./api.js";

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

  constructor(bundle) {
    this.bundle = bundle;
  }

  /** Put a page in an <img>. Its thumbnail, if at hand, stands in until the picture arrives. */
  show(image, page, width) {
    const key = `${page}/${width}`;
    const url = this.#urls.get(key) ?? this.#urls.get(`${page}/${WIDTHS.thumbnail}`);
    if (!url) image.removeAttribute("src");
    else if (image.src !== url) image.src = url;
    this.#wanted.delete(image);
    if (this.#urls.has(key) || this.bundle.password_protected) return;
    this.#wanted.set(image, { key, page, width });
    queueMicrotask(() => this.#fetchMore());
  }

  forget(image) {
    this.#wanted.delete(image);
  }

  close() {
    this.#wanted.clear();
    for (const url of this.#urls.values()) URL.revokeObjectURL(url);
    this.#urls.clear();
  }

  #fetchMore() {
    if (this.#fetching.size >= AT_ONCE) return;
    for (const wish of [...this.#wanted.values()].sort((a, b) => b.width - a.width)) {
      if (this.#fetching.size < AT_ONCE && !this.#fetching.has(wish.key) && !this.#failed.has(wish.key)) this.#fetch(wish);
    }
  }

  async #fetch({ key, page, width }) {
    this.#fetching.add(key);
    try {
      this.#keep(key, await getPreview(this.bundle.id, page, width));
    } catch {
      this.#failed.add(key);
      setTimeout(() => this.#failed.delete(key) && this.#fetchMore(), RETRY_SECONDS * 1000);
    }
    this.#fetching.delete(key);
    this.#fetchMore();
  }

  #keep(key, picture) {
    const images = [...this.#wanted.keys()].filter((image) => this.#wanted.get(image).key === key);
    // The browser's own cache has a picture that nobody waits for any more.
    if (!images.length) return;
    this.#urls.set(key, URL.createObjectURL(picture));
    for (const image of images) {
      image.src = this.#urls.get(key);
      this.#wanted.delete(image);
    }
    if (this.#urls.size > KEPT) {
      const [[oldest, url]] = this.#urls;
      URL.revokeObjectURL(url);
      this.#urls.delete(oldest);
    }
  }
}
