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
    if (this.visits !== this.props.desk.visits) this.#reveal();
  }

  #measure() {
    const { clientWidth, clientHeight } = this.element;
    const width = clientWidth - 2 * MARGIN;
    const row = parseInt(getComputedStyle(this.element).getPropertyValue("--row"));
    const columns = Math.max(1, Math.floor(width / (row * SHAPE)));
    const isReshaped = columns !== layout.columns || row !== layout.row || !this.isMeasured;
    Object.assign(layout, { row, columns, cell: Math.floor(width / columns), rowsInSight: Math.ceil(clientHeight / row) });
    this.isMeasured = true;
    redraw().then(() => isReshaped && this.#reveal());
  }

  /** Bring the chosen page into sight: by the least movement if it is near, and to the middle if it is far. */
  #reveal() {
    const { scrollTop, clientHeight } = this.element;
    const { position, visits } = this.props.desk;
    const top = Math.floor(position / layout.columns) * layout.row;
    const least = Math.min(top, Math.max(scrollTop, top + layout.row + MARGIN - clientHeight));
    const middle = top - (clientHeight - layout.row - MARGIN) / 2;
    this.element.scrollTop = Math.abs(least - scrollTop) > layout.row ? middle : least;
    this.visits = visits;
    this.#scrolled();
  }

  #scrolled = () => {
    const firstRow = Math.floor(this.element.scrollTop / layout.row);
    if (firstRow !== layout.firstRow) redraw();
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
    const cell = (page) => html`<${Cell} key=${page} desk=${desk} page=${page} isFacing=${page === facing} />`;
    return html`<div id="grid" role="listbox" aria-label="Pages" aria-describedby="grid-help" tabindex="0"
      aria-activedescendant="page-${desk.position}" ref=${this.#attach} onScroll=${this.#scrolled} onClick=${this.#clicked}>
      <div style=${{ height: `${Math.ceil(pages / columns) * row + MARGIN}px` }}>
        ${[...shown].sort((a, b) => a - b).map(cell)}
      </div>
    </div>`;
  }
}

function Cell({ desk, page, isFacing }) {
  const { plan, position } = desk;
  const range = plan.rangeAt(page);
  const [mark, fate, column, starts] = [plan.markOf(page), fateOf(plan, page), page % layout.columns, page === range.start];
  const style = {
    left: `${MARGIN + column * layout.cell}px`,
    top: `${MARGIN + Math.floor(page / layout.columns) * layout.row}px`,
    width: `${layout.cell}px`,
    "--span": Math.min(range.end - page, layout.columns - column),
  };
  const look = classes("page", mark, starts && "starts", page === range.end - 1 && "ends", fate && "gone", isFacing && "facing");
  const label = !range.number ? "No document" : starts ? titleOf(plan, range) : "continued";
  const hint = plan.open.includes(page) && page !== position ? "Look at this doubt" : starts ? "Join" : "Cut here";
  return html`<div id="page-${page}" class=${look} style=${style} data-page=${page} role="option" aria-selected=${page === position}
    aria-label=${describePage(plan, page)} aria-posinset=${page + 1} aria-setsize=${plan.bundle.pages}>
    ${(starts || column === 0) && html`<span class="label">${range.number && html`<b>${range.number}</b>`}<bdi>${label}</bdi></span>`}
    <span class="thumb"><${Picture} desk=${desk} page=${page} width=${WIDTHS.thumbnail} /></span>
    <span class="folio">${page + 1}${fate && ` · ${fate}`}</span>
    ${(page > 0 || mark) && html`<span class="gap" title=${hint}><${Icon} name=${MARKS[mark]?.icon ?? (starts || !mark ? "cut" : "join")} /></span>`}
  </div>`;
}
