// The address after `#` chooses the view: `/`, `/all` or `/bundles/ID`.

import { byId } from "./dom.js";
import { dropExpiredDrafts } from "./drafts.js";
import { closeBundle, openBundle } from "./editor.js";
import { refreshQueue, showQueue } from "./queue.js";
import { startUploads } from "./uploads.js";

function route() {
  const id = location.hash.match(/^#\/bundles\/(\w+)$/)?.[1];
  const wasEditing = !byId("editor").hidden;
  for (const dialog of document.querySelectorAll("dialog[open]:not(#key-dialog)")) dialog.close();
  closeBundle();
  byId("editor").hidden = !id;
  byId("queue").hidden = Boolean(id);
  if (id) return openBundle(id);
  showQueue(location.hash === "#/all" ? "all" : "review");
  if (wasEditing) byId("queue-title").focus();
}

addEventListener("hashchange", route);
dropExpiredDrafts();
startUploads(refreshQueue);
route();
