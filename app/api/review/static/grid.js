// The thumbnails. A page keeps its place whatever is cut or moved, and only the rows in sight exist.

import { toggleCut } from "./edits.js";
import { Picture, WIDTHS } from "./previews.js";
import { Component, Icon, classes, html, redraw } from "./ui.js";
import { MARKS, describePage, fateOf, titleOf } from "./wording.js";

const MARGIN = 16;
const SPARE_ROWS = 1;
// A cell's narrowest width, as a share of its height.
const SHAPE = 0.62;

/** Measured from the element. The style sheet chooses the height of a row. */
export const layout = { columns: 1, cell: 0, row: 200, rowsInSight: 0, firstRow: 0 };

export class Grid extends Component {
  #attach = (element) => (this.element = element ?? this.element);
  #observer = new ResizeObserver(() => this.#measure());

  componentDidMount() {
    this.#observer.observe(this.element);
  }

  componentWillUnmount() {
    this.#observer.disconnect();
  }

  componentDidUpdate() {
    if (this.isMeasured && this.visits !== this.props.desk.visits) this.#reveal();
  }

  #measure() {
    const { clientWidth, clientHeight } = this.element;
    const width = clientWidth - 2 * MARGIN;
    const row = parseInt(getComputedStyle(this.element).getPropertyValue("--row"));
    const columns = Math.max(1, Math.floor(width / (row * SHAPE)));
    const isReshaped = columns !== layout.columns || row !== layout.row || !this.isMeasured;
    Object.assign(layout, {
      row,
      columns,
      cell: Math.floor(width / columns),
      rowsInSight: Math.ceil(clientHeight / row),
    });
    Object.assign(this, { clientHeight, isMeasured: true });
    this.#scrolled();
    redraw().then(() => isReshaped && this.#reveal());
  }

  /** Bring the chosen page into sight: by the least movement if it is near, and to the middle if it is far. */
  #reveal() {
    // Asking the element would make the browser lay the page out twice.
    const { scrollTop, clientHeight } = this;
    const { position, visits } = this.props.desk;
    const top = Math.floor(position / layout.columns) * layout.row;
    const least = Math.min(top, Math.max(scrollTop, top + layout.row + MARGIN - clientHeight));
    const middle = top - (clientHeight - layout.row - MARGIN) / 2;
    this.visits = visits;
    if (least === scrollTop) return;
    this.element.scrollTop = Math.abs(least - scrollTop) > layout.row ? middle : least;
    this.#scrolled();
  }

  #scrolled = () => {
    this.scrollTop = this.element.scrollTop;
    const firstRow = Math.floor(this.scrollTop / layout.row);
    if (firstRow !== layout.firstRow) this.forceUpdate();
    layout.firstRow = firstRow;
  };

  #clicked = ({ target }) => {
    const { desk } = this.props;
    const page = Number(target.closest(".page")?.dataset.page);
    if (Number.isNaN(page)) return;
    // A first click on a doubt shows it: nobody should change a cut that they have not seen.
    const isUnseen = desk.plan.open.includes(page) && page !== desk.position;
    if (target.closest(".gap") && !isUnseen) toggleCut(desk, page);
    else desk.moveTo(page);
  };

  render({ desk, facing }) {
    const { columns, row, firstRow, rowsInSight } = layout;
    const { pages } = desk.bundle;
    const first = Math.max(0, firstRow - SPARE_ROWS) * columns;
    const end = this.isMeasured ? Math.min(pages, (firstRow + rowsInSight + 1 + SPARE_ROWS) * columns) : 0;
    // A screen reader stays on the chosen page even when it is scrolled away.
    const shown = new Set([desk.position, ...Array.from({ length: end - first }, (_, index) => first + index)]);
    const cell = (page) => html`<${Cell} key=${page} desk=${desk} ...${looksOf(desk, page, facing)} />`;
    return html`<div id="grid" role="listbox" aria-label="Pages" aria-describedby="grid-help" tabindex="0"
      aria-activedescendant="page-${desk.position}" ref=${this.#attach} onScroll=${this.#scrolled}
        onClick=${this.#clicked}>
      <div style=${{ height: `${Math.ceil(pages / columns) * row + MARGIN}px` }}>
        ${[...shown].sort((a, b) => a - b).map(cell)}
      </div>
    </div>`;
  }
}

/** All that a page's cell shows, as simple values. */
function looksOf({ plan, position, previews }, page, facing) {
  const range = plan.rangeAt(page);
  const [mark, fate, column, starts] = [
    plan.markOf(page),
    fateOf(plan, page),
    page % layout.columns,
    page === range.start,
  ];
  const [left, top] = [MARGIN + column * layout.cell, MARGIN + Math.floor(page / layout.columns) * layout.row];
  const span = Math.min(range.end - page, layout.columns - column);
  return {
    page,
    look: classes(
      "page",
      mark,
      starts && "starts",
      page === range.end - 1 && "ends",
      fate && "gone",
      page === facing && "facing",
    ),
    style: `left: ${left}px; top: ${top}px; width: ${layout.cell}px; --span: ${span}`,
    isChosen: page === position,
    spoken: describePage(plan, page),
    number: range.number,
    label: !starts && column > 0 ? null : !range.number ? "No document" : starts ? titleOf(plan, range) : "continued",
    folio: fate ? `${page + 1} · ${fate}` : page + 1,
    icon: (page > 0 || mark) && (MARKS[mark]?.icon ?? (starts || !mark ? "cut" : "join")),
    hint: plan.open.includes(page) && page !== position ? "Look at this doubt" : starts ? "Join" : "Cut here",
    picture: previews.locked ? null : plan.get("turn", page),
  };
}

class Cell extends Component {
  shouldComponentUpdate(next) {
    return Object.keys(next).some((name) => next[name] !== this.props[name]);
  }

  render({ desk, page, look, style, isChosen, spoken, number, label, folio, icon, hint }) {
    return html`<div id="page-${page}" class=${look} style=${style} data-page=${page} role="option"
      aria-selected=${isChosen}
      aria-label=${spoken} aria-posinset=${page + 1} aria-setsize=${desk.bundle.pages}>
      ${label !== null && html`<span class="label">${number && html`<b>${number}</b>`}<bdi>${label}</bdi></span>`}
      <span class="thumb"><${Picture} desk=${desk} page=${page} width=${WIDTHS.thumbnail} /></span>
      <span class="folio">${folio}</span>
      ${icon && html`<span class="gap" title=${hint}><${Icon} name=${icon} /></span>`}
    </div>`;
  }
}
