// The two pages around the chosen boundary, and why it is in doubt: beside the thumbnails, or at full size.

import { Modal } from "./dialogs.js";
import { accept, decide, settle, toDoubt, toggleDrop, turn } from "./edits.js";
import { askWhereTo } from "./moving.js";
import { Notices, Spoken } from "./notices.js";
import { Picture, WIDTHS } from "./previews.js";
import { Button, Component, Icon, Pill, classes, html, redraw } from "./ui.js";
import { MARKS, chanceAt, concernsAt, fateOf, headline, signsAt } from "./wording.js";

const SCALES = [1, 1.5, 2, 3];
const MOST_ENLARGED = 2.4;
// As a share of the page.
const MARK_MARGIN = 0.003;

/** The page to show beside the chosen one: the other that a doubt is about, or else the last with anything on it. */
export function facingPage({ plan, position }) {
  const { pages } = plan.documentOf(position);
  if (plan.get("move", position) !== null && pages.indexOf(position) > 0) return pages[pages.indexOf(position) - 1];
  const marked =
    plan.doubts
      .get(position)
      ?.evidence.map((mark) => mark.page)
      .filter((page) => page < position) ?? [];
  if (marked.length) return Math.max(...marked);
  let page = position - 1;
  while (page > 0 && plan.empty.has(page)) page -= 1;
  return page;
}

export function setZoom(desk, scale) {
  desk.zoom = scale;
  redraw();
}

export const zoomBy = (desk, step) => setZoom(desk, SCALES[SCALES.indexOf(desk.zoom) + step] ?? desk.zoom);

export function Inspector({ desk }) {
  return html`<section id="inspector" aria-label="The chosen boundary">
    <${Verdict} desk=${desk} />
    <${Spread} desk=${desk} width=${WIDTHS.page} onPage=${() => setZoom(desk, SCALES[0])} />
  </section>`;
}

export class FullSize extends Component {
  #attach = (element) => (this.pages = element);

  componentDidUpdate() {
    if (this.position !== this.props.desk.position) this.pages.scrollTo(0, 0);
    this.position = this.props.desk.position;
  }

  componentDidMount() {
    this.position = this.props.desk.position;
    this.pages.focus();
  }

  render({ desk }) {
    return html`<${Modal} id="zoom" aria-label="Pages at full size" onClose=${() => setZoom(desk, null)}>
      <header>
        <${Verdict} desk=${desk} />
        <div class="tools">
          <${Button} icon="minus" label="Smaller" off=${desk.zoom === SCALES[0]} onPress=${() => zoomBy(desk, -1)} />
          <${Button} icon="plus" label="Larger" off=${desk.zoom === SCALES.at(-1)} onPress=${() => zoomBy(desk, 1)} />
          <${Button} hint="N" off=${!desk.plan.open.length} onPress=${() => toDoubt(desk, 1)}>Next doubt<//>
          <${Button} onPress=${() => setZoom(desk, null)}>Close<//>
        </div>
      </header>
      <${Notices} />
      <div id="zoom-pages" tabindex="0" role="group" aria-label="Pages" ref=${this.#attach}
        style=${{ "--scale": desk.zoom }}>
        <${Spread} desk=${desk} width=${WIDTHS.full} />
      </div>
      <${Spoken} />
    <//>`;
  }
}

function Verdict({ desk }) {
  const { plan, position, busy } = desk;
  const [cut, mark, signs] = [plan.get("cut", position), plan.markOf(position), signsAt(plan, position)];
  const choice = (value, icon, name) => html`<${Button} icon=${icon} hint=${name[0]} aria-pressed=${cut === value}
    off=${!position || Boolean(busy)} onPress=${() => decide(desk, value)}>${name}<//>`;
  const side = (whose, name) => html`<${Button} onPress=${() => settle(desk, whose, position)}>${name}<//>`;
  return html`<div class="verdict">
    <h2>${headline(plan, position)}</h2>
    <div class="tools">
      ${mark === "disputed" && [side("mine", "Use mine here"), side("theirs", "Keep theirs here")]}
      ${mark !== "disputed" && plan.open.length > 0 &&
        html`<${Button} hint="A" off=${!plan.open.includes(position)} onPress=${() => accept(desk)}>Accept<//>`}
      <div class="choice" role="group"
        aria-label="Cut or join">${choice(true, "cut", "Cut")}${choice(false, "join", "Join")}</div>
    </div>
    <div class="why">
      <p>${mark &&
        html`<${Pill} tone=${mark}>${MARKS[mark].name}<//>`}<b
        class="concern">${concernsAt(plan, position).join(" ")}</b></p>
      <p class="muted signs">${chanceAt(plan, position)} ${signs.length > 0 && `For a cut: ${signs.join(" ")}`}</p>
    </div>
  </div>`;
}

function Spread({ desk, width, onPage }) {
  const { plan, position } = desk;
  const facing = facingPage(desk);
  const cut = plan.documentOf(position) !== plan.documentOf(Math.max(0, facing));
  const skipped = plan.get("move", position) === null ? position - facing - 1 : 0;
  const sheet = (page) => html`<${Sheet} desk=${desk} page=${page} width=${width} onPage=${onPage} />`;
  return html`<div class=${classes("spread", cut ? "apart" : "together", plan.markOf(position))}>
    ${facing >= 0 ? sheet(facing) : html`<div></div>`}
    <div class="seam">
      ${facing >= 0 && html`<${Icon} name=${cut ? "cut" : "join"} />`}
      ${skipped > 0 && html`<small>${skipped} not shown</small>`}
    </div>
    ${sheet(position)}
  </div>`;
}

function Sheet({ desk, page, width, onPage }) {
  const { plan } = desk;
  const evidence = plan.evidence.get(page) ?? [];
  const content = html`<${Picture} desk=${desk} page=${page} width=${width} />
    ${evidence.map((mark) => html`<${Evidence} desk=${desk} mark=${mark} enlarged=${Boolean(onPage)} />`)}`;
  const isDropped = plan.get("drop", page);
  const dropping = isDropped ? ["undo", `Put page ${page + 1} back`] : ["drop", `Leave page ${page + 1} out`];
  const tool = (icon, label, onPress) =>
    html`<${Button} class="quiet" icon=${icon} label=${label} off=${Boolean(desk.busy)} onPress=${onPress} />`;
  return html`<figure class=${classes(isDropped && "gone")}>
    <figcaption>
      <span>Page ${page + 1} · ${isDropped ? fateOf(plan, page) : `document ${plan.documentOf(page).number}`}</span>
      ${tool("turn", `Turn page ${page + 1}`, () => turn(desk, 90, page))}
      ${tool(...dropping, () => toggleDrop(desk, page))}
      ${tool("move", `Move page ${page + 1}`, () => askWhereTo(desk, page))}
    </figcaption>
    ${
      onPage
        ? html`<button class="sheet" aria-label="View page ${page + 1} at full size"
          onClick=${onPage}>${content}</button>`
        : html`<div class="sheet" role="img" aria-label="Page ${page + 1}">${content}</div>`
    }
  </figure>`;
}

/** A marked place. With `enlarged`, it shows its piece of the page larger, so that it can be read. */
function Evidence({ desk, mark, enlarged }) {
  const [left, top, right, bottom] = boxOf(mark, desk.plan.get("turn", mark.page));
  const [width, height] = [right - left, bottom - top];
  const scale = enlarged ? Math.min(MOST_ENLARGED, 0.9 / Math.max(width, height)) : 1;
  // It grows away from the nearer edges, and so stays on the page.
  const transformOrigin = `${share(left / (1 - width))} ${share(top / (1 - height))}`;
  const place = {
    left: share(left),
    top: share(top),
    width: share(width),
    height: share(height),
    scale: `${scale}`,
    transformOrigin,
  };
  const piece = {
    left: share(-left / width),
    top: share(-top / height),
    width: share(1 / width),
    height: share(1 / height),
  };
  return html`<span class="evidence" style=${place}>
    ${scale > 1 && html`<span style=${piece}><${Picture} desk=${desk} page=${mark.page} width=${WIDTHS.page} /></span>`}
  </span>`;
}

const share = (fraction) => `${fraction * 100}%`;

/** A mark's box, with a margin, on the page as it is `shown`. It was measured after the mark's own `turn`. */
function boxOf({ box, turn: upright }, shown) {
  let [left, top, right, bottom] = box.map((edge, side) => edge + (side < 2 ? -MARK_MARGIN : MARK_MARGIN));
  for (let degrees = (shown - upright + 360) % 360; degrees > 0; degrees -= 90) {
    [left, top, right, bottom] = [1 - bottom, left, 1 - top, right];
  }
  return [left, top, right, bottom];
}
