// The lists of bundles.

import { REVIEW_QUEUE, deleteBundle, forgetKey, hasKey, listBundles } from "./api.js";
import { announce, ask, byId, fromTemplate, onPress, percent, setEnabled, setPill, setText } from "./dom.js";
import { linkWhenDone, statusOf } from "./status.js";

const PAGE = 50;
const REFRESH_SECONDS = 3;
const LISTS = {
  review: { query: REVIEW_QUEUE, order: "Least sure first", empty: "Nothing needs review." },
  all: { query: {}, order: "Newest first", empty: "No bundles yet. Drop a file above to split it." },
};
const WHEN = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

let list = LISTS.review;
let offset = 0;
let rows = new Map();
let latest = 0;
let timer;

export function showQueue(name) {
  if (list !== LISTS[name]) [list, offset] = [LISTS[name], 0];
  for (const tab of Object.keys(LISTS)) byId(`tab-${tab}`).ariaCurrent = tab === name ? "page" : null;
  setText(byId("list-order"), list.order);
  byId("back").href = byId(`tab-${name}`).getAttribute("href");
  document.title = "Unbundle";
  refreshQueue();
}

export async function refreshQueue() {
  clearTimeout(timer);
  if (byId("queue").hidden || document.hidden) return;
  const turn = ++latest;
  try {
    const page = await listBundles({ ...list.query, limit: PAGE, offset });
    const waiting = list === LISTS.review ? page : await listBundles({ ...REVIEW_QUEUE, limit: 1 });
    if (turn !== latest) return;
    if (offset && !page.items.length) return turnPage(-1);
    render(page, waiting.total);
    setText(byId("queue-error"), null);
  } catch (problem) {
    setText(byId("queue-error"), problem.message);
  }
  if (turn === latest) timer = setTimeout(refreshQueue, REFRESH_SECONDS * 1000);
}

function turnPage(step) {
  offset = Math.max(0, offset + step * PAGE);
  refreshQueue();
}

function render({ items, total }, waiting) {
  // Rows are kept and changed in place, so that a refresh moves neither the focus nor a screen reader.
  const body = byId("bundles").tBodies[0];
  const previous = rows;
  rows = new Map(items.map((bundle) => [bundle.id, fill(previous.get(bundle.id) ?? newRow(bundle), bundle)]));
  for (const [id, row] of previous) if (!rows.has(id)) row.remove();
  [...rows.values()].forEach((row, index) => body.rows[index] === row || body.insertBefore(row, body.rows[index]));

  byId("bundles").hidden = !total;
  setText(byId("empty"), total ? null : list.empty);
  setText(byId("review-count"), String(waiting));
  byId("pager").hidden = total <= PAGE;
  setText(byId("pager-place"), `${offset + 1}–${offset + items.length} of ${total}`);
  setEnabled(byId("earlier"), offset > 0);
  setEnabled(byId("later"), offset + PAGE < total);
  byId("forget-key").hidden = !hasKey();
}

function newRow(bundle) {
  const row = fromTemplate("row-template");
  setText(row.querySelector(".name"), bundle.filename);
  setText(row.querySelector(".number"), bundle.pages.toLocaleString("en"));
  setText(row.querySelector("time"), WHEN.format(new Date(bundle.created_at)));
  row.querySelector("button").ariaLabel = `Delete ${bundle.filename}`;
  onPress(row.querySelector("button"), () => erase(bundle));
  return row;
}

function fill(row, bundle) {
  const scored = bundle.confidence !== null && !bundle.confirmed;
  linkWhenDone(row.querySelector(".name"), bundle);
  setText(row.querySelector(".error"), bundle.error?.detail);
  setPill(row.querySelector(".pill"), ...statusOf(bundle));
  setText(row.querySelector(".confidence"), scored ? percent(bundle.confidence) : null);
  row.querySelector(".gauge").hidden = !scored;
  row.querySelector(".gauge span").style.width = `${bundle.confidence * 100}%`;
  return row;
}

async function erase(bundle) {
  if (!(await ask("Delete this bundle?", `${bundle.filename} and its documents will be erased.`, "Delete"))) return;
  try {
    await deleteBundle(bundle.id);
  } catch (problem) {
    if (problem.code !== "not_found") return setText(byId("queue-error"), problem.message);
  }
  announce(`Deleted ${bundle.filename}.`);
  byId("queue-title").focus();
  refreshQueue();
}

onPress(byId("earlier"), () => turnPage(-1));
onPress(byId("later"), () => turnPage(1));
onPress(byId("forget-key"), forgetKey);
document.addEventListener("visibilitychange", refreshQueue);
