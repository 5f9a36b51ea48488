// The thumbnails. A page keeps its place whatever is cut, and only the rows in sight exist.

import { fromTemplate, setIcon, setText } from "./dom.js";
import { WIDTHS } from "./previews.js";
import { MARKS, describePage, titleOf } from "./wording.js";

const NARROWEST_CELL = 128;
const ROW = 200;
const MARGIN = 16;
const SPARE_ROWS = 1;

export class Grid {
  #cells = new Map();
  #sheet = document.createElement("div");
  #view = null;
  columns = 1;

  /** `onPage` and `onGap` are told the position that was clicked. */
  constructor(element, onPage, onGap) {
    this.element = element;
    element.append(this.#sheet);
    element.addEventListener("scroll", () => this.#fill(), { passive: true });
    element.addEventListener("click", ({ target }) => {
      const cell = target.closest(".page");
      if (cell) (target.closest(".gap") ? onGap : onPage)(Number(cell.dataset.page));
    });
    new ResizeObserver(() => {
      if (!this.#view) return;
      this.draw(this.#view);
      this.reveal(this.#view.position);
    }).observe(element);
  }

  get pagesInSight() {
    return this.columns * Math.max(1, Math.floor(this.element.clientHeight / ROW));
  }

  clear() {
    this.#view = null;
    this.#cells.clear();
    this.#sheet.replaceChildren();
    this.element.removeAttribute("aria-activedescendant");
  }

  draw(view) {
    this.#view = view;
    const width = this.element.clientWidth - 2 * MARGIN;
    this.columns = Math.max(1, Math.floor(width / NARROWEST_CELL));
    this.cellWidth = Math.floor(width / this.columns);
    this.#sheet.style.height = `${Math.ceil(view.cuts.bundle.pages / this.columns) * ROW + MARGIN}px`;
    for (const [page, cell] of this.#cells) this.#paint(cell, page);
    this.#fill();
    this.element.setAttribute("aria-activedescendant", `page-${view.position}`);
  }

  /** Bring a page into sight: by the least movement if it is near, and to the middle if it is far. */
  reveal(page) {
    const { scrollTop, clientHeight } = this.element;
    const top = Math.floor(page / this.columns) * ROW;
    const least = Math.min(top, Math.max(scrollTop, top + ROW + MARGIN - clientHeight));
    this.element.scrollTop = Math.abs(least - scrollTop) > ROW ? top - (clientHeight - ROW) / 2 : least;
    this.#fill();
  }

  #fill() {
    if (!this.#view) return;
    const { cuts, previews, position } = this.#view;
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(0, Math.floor(scrollTop / ROW) - SPARE_ROWS) * this.columns;
    const end = Math.min(cuts.bundle.pages, (Math.ceil((scrollTop + clientHeight) / ROW) + SPARE_ROWS) * this.columns);
    // A screen reader stays on the chosen page even when it is scrolled away.
    const needed = new Set([position, ...Array.from({ length: end - first }, (_, index) => first + index)]);
    for (const [page, cell] of this.#cells) {
      if (needed.has(page)) continue;
      previews.forget(cell.querySelector("img"));
      cell.remove();
      this.#cells.delete(page);
    }
    for (const page of needed) if (!this.#cells.has(page)) this.#add(page);
  }

  #add(page) {
    const { cuts, previews } = this.#view;
    const cell = fromTemplate("page-template");
    Object.assign(cell, { id: `page-${page}`, ariaPosInSet: page + 1, ariaSetSize: cuts.bundle.pages });
    cell.dataset.page = page;
    previews.show(cell.querySelector("img"), page, WIDTHS.thumbnail);
    this.#paint(cell, page);
    this.#cells.set(page, cell);
    this.#sheet.insertBefore(cell, [...this.#sheet.children].find((other) => Number(other.dataset.page) > page));
  }

  #paint(cell, page) {
    const { cuts, position } = this.#view;
    const index = cuts.documentOf[page];
    const [start, end] = cuts.ranges[index];
    const [mark, column, starts] = [cuts.markOf(page), page % this.columns, page === start];
    const states = { starts, ends: page === end - 1, dropped: cuts.dropped.has(page), facing: page === position - 1 };
    cell.className = ["page", mark, ...Object.keys(states).filter((name) => states[name])].filter(Boolean).join(" ");
    cell.ariaSelected = String(page === position);
    cell.ariaLabel = describePage(cuts, page);
    cell.style.left = `${MARGIN + column * this.cellWidth}px`;
    cell.style.top = `${MARGIN + Math.floor(page / this.columns) * ROW}px`;
    cell.style.width = `${this.cellWidth}px`;
    cell.style.setProperty("--span", Math.min(end - page, this.columns - column));

    cell.querySelector(".label").hidden = !starts && column > 0;
    setText(cell.querySelector("b"), String(index + 1));
    setText(cell.querySelector("bdi"), starts ? titleOf(cuts, start) : "continued");
    setText(cell.querySelector(".folio"), states.dropped ? `${page + 1} · left out` : String(page + 1));
    const gap = cell.querySelector(".gap");
    gap.hidden = page === 0;
    gap.title = cuts.open.includes(page) && page !== position ? "Look at this doubt" : starts ? "Join" : "Cut here";
    setIcon(gap, MARKS[mark]?.icon ?? (starts || !mark ? "cut" : "join"));
  }
}
