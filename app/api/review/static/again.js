// Asking for the options with which to split a bundle again.

import { get } from "./api.js";
import { showDialog } from "./dialogs.js";
import { attempt } from "./notices.js";
import { Button, html, redraw } from "./ui.js";

const MOST_KEYS = 8;
const METHODS = {
  dynamic: "By what the pages say",
  "page-number": "Where the page numbers start again",
  every: "After a fixed number of pages",
  bookmarks: "At the bookmarks",
};
// Each option, the value that its box stands for, and its words. Unticked is `keep`.
const SWITCHES = [
  ["blank_pages", "drop", "Leave out blank pages"],
  ["separators", "drop", "Leave out separator sheets"],
  ["rotate", "upright", "Turn pages upright"],
  ["text_layer", "add", "Make scans searchable"],
];

export async function askToSplitAgain(desk) {
  const now = await attempt("save", "This bundle cannot be split again.", () => get(`bundles/${desk.id}/options`));
  if (!now) return;
  let method = METHODS[now.method] ? now.method : "dynamic";
  const choose = ({ target }) => {
    method = target.value;
    redraw();
  };
  const keys = desk.bundle.keys ?? [];
  const count = (name, text, rest) =>
    html`<label>${text}<input name=${name} type="number" min="1" defaultValue=${now[name] ?? ""} ...${rest} /></label>`;
  const body = () => html`
    ${(desk.plan.changes > 0 || desk.bundle.confirmed) &&
      html`<p class="error">The corrections to this bundle will be lost.</p>`}
    <label>Cut<select name="method" value=${method} onChange=${choose}>
      ${Object.entries(METHODS).map(([value, text]) => html`<option value=${value}>${text}</option>`)}
    </select></label>
    ${method === "every" && count("every", "Pages in each document", { required: true })}
    ${
      method === "dynamic" &&
      html`
      <label>A new document starts when this changes
        <input name="key" autocomplete="off" defaultValue=${now.key ?? ""}
          placeholder="A printed label, such as Employee No" />
      </label>
      ${
        keys.length > 0 &&
        html`<p class="tools picks"><span class="muted">Found here:</span>
        ${keys.slice(0, MOST_KEYS).map((key) =>
          html`<${Button} onPress=${({ target }) => (target.form.elements.key.value = key)}>${key}<//>`)}
      </p>`
      }
      <div class="pair">${count("max_pages", "Most pages in each")}
        ${count("document_count", "Number of documents")}</div>`
    }
    ${SWITCHES.map(
      ([name, value, text]) => html`<label class="switch">
      <input type="checkbox" name=${name} value=${value} defaultChecked=${now[name] === value} />${text}
    </label>`,
    )}
    <label>File names<input name="name" required defaultValue=${now.name} /></label>`;
  const given = await showDialog({ title: "Split again", yes: "Split again", body });
  if (given) await desk.splitAgain(optionsFrom(given, now));
}

function optionsFrom(given, now) {
  const options = {
    method: given.method,
    name: given.name,
    key: given.key?.trim() || null,
    ranges: null,
    threshold: null,
  };
  for (const name of ["every", "max_pages", "document_count"]) options[name] = Number(given[name]) || null;
  for (const [name] of SWITCHES) options[name] = given[name] ?? "keep";
  if (options.key) options.key_pattern = null;
  return Object.fromEntries(Object.entries(options).filter(([name, value]) => value !== (now[name] ?? null)));
}
