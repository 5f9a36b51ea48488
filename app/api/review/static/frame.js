// What surrounds the lists and the teaching view.

import { hasKey } from "./api.js";
import { ask } from "./dialogs.js";
import { dropEveryDraft, hasDrafts } from "./drafts.js";
import { Notices } from "./notices.js";
import { Button, html } from "./ui.js";
import { canBeSent, forgetUploads, uploads } from "./uploads.js";

/** Leave nothing of the bundles in this browser. */
async function forgetKey() {
  const loss = "Changes that are not confirmed, and files that are not sent, are erased from this browser with it.";
  if ((hasDrafts() || uploads.some(canBeSent)) && !(await ask("Forget the key?", loss, "Forget it all"))) return;
  dropEveryDraft();
  await forgetUploads().finally(() => {
    sessionStorage.clear();
    location.reload();
  });
}

export function Frame({ title, children }) {
  const link = (href, text) =>
    html`<a class="button quiet" href=${href} aria-current=${title === text && "page"}>${text}</a>`;
  return html`<main>
    <div class="top">
      <div class="bar">
        <span class="brand"><img src="review/icon.svg" alt="" width="26" height="26" />Unbundle</span>
        <nav class="tools" aria-label="Views">
          ${link("#/", "Bundles")}${link("#/teaching", "Teaching")}
          ${hasKey() && html`<${Button} class="quiet" onPress=${forgetKey}>Forget the key<//>`}
        </nav>
      </div>
      <${Notices} />
    </div>
    <div class="column"><h1 id="title" tabindex="-1">${title}</h1>${children}</div>
  </main>`;
}

/** `list` has the `total` and the `items` at `offset`. */
export function Pager({ list, offset, size, onTurn }) {
  if (list.total <= size) return null;
  return html`<div class="heading">
    <span class="muted">${offset + 1}–${offset + list.items.length} of ${list.total}</span>
    <span class="tools">
      <${Button} off=${!offset} onPress=${() => onTurn(offset - size)}>Previous<//>
      <${Button} off=${offset + size >= list.total} onPress=${() => onTurn(offset + size)}>Next<//>
    </span>
  </div>`;
}
