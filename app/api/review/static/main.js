// The address after `#` chooses the view: a list, `/bundles/ID` or `/teaching`. `?q=` holds the words sought.

import { acceptDrops } from "./adding.js";
import { Desk } from "./desk.js";
import { Dialogs, closeDialogs } from "./dialogs.js";
import { tidyDrafts } from "./drafts.js";
import { Editor } from "./editor.js";
import { Spoken, clearNotices } from "./notices.js";
import { LISTS, Queue, QueueView } from "./queue.js";
import { onKey } from "./shortcuts.js";
import { Teaching, TeachingView } from "./teaching.js";
import { focusOn, html, mount, redraw } from "./ui.js";
import { resumeUploads } from "./uploads.js";

let view = null;
let lastList = "#/";

function route() {
  const [path, query] = location.hash.slice(2).split("?");
  const sought = new URLSearchParams(query).get("q") ?? "";
  const id = path.match(/^bundles\/(\w+)$/)?.[1];
  const tab = Object.hasOwn(LISTS, path) ? path : "";
  redraw();
  if (view instanceof Queue) {
    if (!id && path !== "teaching") return view.show(tab, sought);
    lastList = view.address;
  }
  if (view && !id) focusOn("title");
  view?.close();
  closeDialogs();
  clearNotices();
  document.title = "Unbundle";
  view = id ? new Desk(id, sought) : path === "teaching" ? new Teaching() : new Queue(tab, sought);
}

function View() {
  if (view instanceof Desk) return html`<${Editor} key=${view.id} desk=${view} back=${lastList} />`;
  return view instanceof Queue ? html`<${QueueView} queue=${view} />` : html`<${TeachingView} teaching=${view} />`;
}

tidyDrafts();
route();
mount(() => html`<${View} /><${Dialogs} /><${Spoken} />`);
addEventListener("hashchange", route);
addEventListener("keydown", (event) => view.plan && onKey(view, event));
acceptDrops(() => view instanceof Queue || (location.hash = "#/"));
resumeUploads(() => view instanceof Queue && view.refresh());
