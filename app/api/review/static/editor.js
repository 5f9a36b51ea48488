// The view of one open bundle.

import { askToSplitAgain } from "./again.js";
import { Details } from "./details.js";
import { redo, settle, toDoubt, undo } from "./edits.js";
import { Grid } from "./grid.js";
import { FullSize, Inspector, facingPage } from "./inspector.js";
import { Notice, Notices } from "./notices.js";
import { showShortcuts } from "./shortcuts.js";
import { Button, Component, Icon, Pill, focusOn, html } from "./ui.js";
import { counted, statusOf, when } from "./words.js";

const GRID_HELP =
  "Arrow keys move. C cuts before this page, J joins it to the page before, N goes to the next doubt, " +
  "and question mark lists every key.";

/** After a click on a button, the keys go on working on the pages. A press by key leaves the focus where it is. */
function handKeysBack({ detail, target }) {
  if (detail && target.closest("button") && !target.closest("dialog"))
    document.getElementById("grid")?.focus({ preventScroll: true });
}

export function Editor({ desk, back }) {
  const { plan, bundle } = desk;
  return html`<main id="editor" onClickCapture=${handKeysBack}>
    <div class="bar">
      <a class="button quiet" href=${back}><${Icon} name="left" /><span class="roomy">Bundles</span></a>
      <div class="title">
        <h1 dir="auto">${bundle?.filename ?? "Bundle"}</h1>
        <p class="muted">
          <span id="totals">${plan ? totalsOf(plan) : bundle && statusOf(bundle)[0]}</span>
          ${bundle?.expires_at && ` · kept until ${when(bundle.expires_at)}`}
        </p>
      </div>
      ${plan && html`<${Tools} desk=${desk} />`}
    </div>
    ${plan && html`<${Standing} desk=${desk} />`}
    ${!desk.zoom && html`<${Notices} />`}
    ${
      plan &&
      html`<div id="panes">
      <section class="pages" aria-label="Documents">
        <${Strip} desk=${desk} />
        <${Grid} desk=${desk} facing=${facingPage(desk)} />
        <p id="grid-help" hidden>${GRID_HELP}</p>
      </section>
      <${Inspector} desk=${desk} />
      <${Details} desk=${desk} />
    </div>`
    }
    ${desk.zoom && html`<${FullSize} desk=${desk} />`}
  </main>`;
}

function totalsOf({ bundle, changes, documents }) {
  const state = changes ? `${counted(changes, "change")} to confirm` : statusOf(bundle)[0];
  return [counted(bundle.pages, "page"), counted(documents.length, "document"), state].join(" · ");
}

function Tools({ desk }) {
  const { plan } = desk;
  const [busy, isSettled] = [Boolean(desk.busy), plan.isSettled];
  // Confirm keeps its place whatever happens, so that a second click never lands on another button.
  return html`<div class="tools">
    <${Button} class="quiet roomy" icon="keys" label="Keyboard shortcuts" onPress=${showShortcuts} />
    <${Button} class="quiet" icon="undo" label="Undo" off=${busy || !plan.steps.length} onPress=${() => undo(desk)} />
    <${Button} class="quiet" icon="redo" label="Redo" off=${busy || !plan.canRedo} onPress=${() => redo(desk)} />
    <${Button} class="quiet" icon="erase" label="Delete this bundle" off=${busy} onPress=${() => desk.erase()} />
    <${Button} off=${busy} onPress=${() => askToSplitAgain(desk)}>Split again<//>
    <${Button} icon="download" onPress=${() => desk.download()}><span class="roomy">Download</span><//>
    <${Button} class=${isSettled && "primary"} onPress=${() => desk.openNext()}>Next bundle<//>
    <${Button} id="confirm" class=${!isSettled && "primary"} icon="check" off=${busy || isSettled}
      onPress=${() => desk.confirm()}>
      ${desk.busy ?? (isSettled ? "Confirmed" : "Confirm")}
    <//>
  </div>`;
}

/** What holds for as long as its cause does, and so cannot be closed. */
function Standing({ desk }) {
  const { plan, previews } = desk;
  const [warning, ...others] = plan.warnings;
  const places = counted(plan.disputes.size, "place");
  const clash =
    "Someone else changed this bundle, so your changes are not saved. " +
    `This is their version, which differs from yours in ${places}.`;
  return html`
    ${
      plan.disputes.size > 0 &&
      html`<${Notice} tone="bad" text=${clash}>
      <${Button} onPress=${() => settle(desk, "mine")}>Use mine<//>
      <${Button} onPress=${() => settle(desk, "theirs")}>Keep theirs<//>
    <//>`
    }
    ${
      previews.locked &&
      html`<${Notice} text="The pages of this file cannot be shown without its password.">
      <${Button} icon="lock" onPress=${() => desk.unlock()}>Enter the password<//>
    <//>`
    }
    ${
      others.length > 0
        ? html`<details id="warnings" class="notice">
          <summary><b>${others.length + 1} warnings. </b>${warning}</summary>
          <ul tabindex="0">${others.map((other) => html`<li>${other}</li>`)}</ul>
        </details>`
        : warning && html`<p id="warnings" class="notice">${warning}</p>`
    }`;
}

function Strip({ desk }) {
  const { open, doubts, disputes } = desk.plan;
  const left = disputes.size
    ? `${disputes.size} to settle`
    : open.length
      ? `${counted(open.length, "doubt")} left`
      : null;
  const off = !open.length && !doubts.size;
  return html`<div class="strip">
    <${Pill} id="doubts" tone=${left ? "unsure" : "good"}>${left ?? (doubts.size ? "All checked" : "No doubts")}<//>
    <${Button} icon="left" label="Previous doubt" off=${off} onPress=${() => toDoubt(desk, -1)} />
    <${Button} hint="N" aria-label="Next doubt" off=${off} onPress=${() => toDoubt(desk, 1)}>Next<//>
    <${GoTo} desk=${desk} />
  </div>`;
}

class GoTo extends Component {
  #typed = null;

  #go = ({ target }) => {
    this.#typed = null;
    this.props.desk.moveTo(target.value ? Math.round(target.valueAsNumber) - 1 : this.props.desk.position);
  };

  #leave = (event) => {
    if (event.key === "Escape") event.target.value = "";
    if (event.key !== "Enter" && event.key !== "Escape") return;
    this.#go(event);
    focusOn("grid");
  };

  render({ desk }) {
    // Its arrows send `change` at once, and typing only at the end.
    return html`<label class="muted go">Page <input id="go" aria-label="Go to page" type="number" min="1"
      max=${desk.bundle.pages}
      value=${this.#typed ?? desk.position + 1} onFocus=${({ target }) => target.select()}
      onInput=${({ target }) => (this.#typed = target.value)} onChange=${this.#go} onKeyDown=${this.#leave} /></label>`;
  }
}
