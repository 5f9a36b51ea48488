// Asking where a page belongs.

import { showDialog } from "./dialogs.js";
import { move } from "./edits.js";
import { Picture, WIDTHS } from "./previews.js";
import { Button, html, redraw } from "./ui.js";
import { titleOf } from "./wording.js";

const WAYS = { after: "Put it after", before: "Put it before", swap: "Swap it with" };

export async function askWhereTo(desk, page = desk.position) {
  let other = null;
  const typed = ({ target }) => {
    target.setCustomValidity(target.valueAsNumber === page + 1 ? "Choose another page than this one." : "");
    other = target.validity.valid ? target.valueAsNumber - 1 : null;
    redraw();
  };
  const body = (answer) => html`<div class="pair">
      <label>Where<select name="how">${Object.entries(WAYS).map(([how, text]) =>
        html`<option value=${how}>${text}</option>`)}</select></label>
      <label>Page<input type="number" min="1" max=${desk.bundle.pages} required autofocus onInput=${typed} /></label>
    </div>
    <div class="pair"><${Shown} desk=${desk} page=${page} />${other !== null &&
      html`<${Shown} desk=${desk} page=${other} />`}</div>
    ${desk.plan.get("move", page) !== null &&
      html`<${Button} icon="undo" onPress=${() => answer({ how: "back" })}>Put it back where it came<//>`}`;
  const answer = await showDialog({ title: `Move page ${page + 1}`, yes: "Move", body });
  if (answer) move(desk, page, answer.how, other);
}

function Shown({ desk, page }) {
  const document = desk.plan.documentOf(page);
  return html`<figure class="small">
    <${Picture} desk=${desk} page=${page} width=${WIDTHS.page} />
    <figcaption>Page ${page + 1}${document.number && ` · document ${document.number}`}<br /><bdi>
      ${titleOf(desk.plan, document)}</bdi></figcaption>
  </figure>`;
}
