// One open bundle: deciding, confirming and downloading.

import { REVIEW_QUEUE, download, getBundle, hasEnded, listBundles, putRanges } from "./api.js";
import { Cuts, differences } from "./cuts.js";
import { announce, ask, byId, counted, onPress, pause, setEnabled, setItems, setPill, setText, shown } from "./dom.js";
import { dropDraft, loadDraft, saveDraft } from "./drafts.js";
import { Grid } from "./grid.js";
import { drawInspector, zoom } from "./inspector.js";
import { Previews } from "./previews.js";
import { statusOf } from "./status.js";
import { describePage } from "./wording.js";

const PROTECTED = "This file needs a password, so its pages cannot be shown or corrected here.";

// `{cuts, previews, position, saving}`. Whatever waits checks afterwards that its view is still the open one.
let view = null;
let visits = 0;

// A first click on a doubt shows it: nobody should change a cut that they have not seen.
const grid = new Grid(byId("grid"), moveTo, (position) =>
  view.cuts.open.includes(position) && position !== view.position ? moveTo(position) : toggle(position),
);

export function closeBundle() {
  visits += 1;
  view?.previews.close();
  view = null;
  grid.clear();
  for (const id of ["filename", "totals", "editor-notice", "warnings"]) setText(byId(id), null);
  byId("panes").hidden = byId("tools").hidden = true;
}

export async function openBundle(id) {
  const visit = visits;
  try {
    let bundle = await getBundle(id);
    for (; visit === visits; bundle = await getBundle(id)) {
      setText(byId("filename"), bundle.filename);
      document.title = `${bundle.filename} – Unbundle`;
      if (hasEnded(bundle)) return bundle.error ? notify(bundle.error.detail, "bad") : begin(bundle);
      setText(byId("totals"), statusOf(bundle)[0]);
      await pause(1);
    }
  } catch (problem) {
    if (visit !== visits) return;
    setText(byId("filename"), "This bundle cannot be opened");
    notify(problem.message, "bad");
  }
}

function begin(bundle) {
  const draft = loadDraft(bundle.id);
  view = { cuts: new Cuts(bundle), previews: new Previews(bundle), position: 0, saving: false };
  if (draft?.revision === bundle.revision) view.cuts = new Cuts(bundle, draft.decisions, draft.disputed);
  else if (draft) showTheirs(bundle, draft.ranges);
  if (bundle.password_protected) notify(PROTECTED);
  byId("panes").hidden = byId("tools").hidden = false;
  byId("go").max = bundle.pages;
  moveTo(view.cuts.open[0] ?? view.cuts.ranges[1]?.[0] ?? 1);
  byId("grid").focus();
}

function notify(text, tone = "") {
  byId("editor-notice").className = `notice ${tone}`;
  setText(byId("editor-notice"), text);
}

const isSettled = ({ bundle, changes }) => (bundle.confirmed && !changes) || bundle.password_protected;

function draw() {
  const { cuts, saving } = view;
  const state = cuts.changes ? `${counted(cuts.changes, "change")} to confirm` : statusOf(cuts.bundle)[0];
  const totals = [counted(cuts.bundle.pages, "page"), counted(cuts.ranges.length, "document"), state];
  setText(byId("totals"), totals.join(" · "));
  setItems(byId("warnings"), cuts.bundle.warnings);
  if (cuts.open.length) setPill(byId("doubts"), `${counted(cuts.open.length, "doubt")} left`, "unsure");
  else setPill(byId("doubts"), cuts.doubts.size ? "All doubts checked" : "No doubts", "good");
  for (const id of ["next-doubt", "previous-doubt"]) setEnabled(byId(id), cuts.doubts.size > 0);
  for (const id of ["download", "download-part"]) setEnabled(byId(id), !cuts.changes && !saving);
  byId("download").title = cuts.changes ? "Confirm your changes first" : "Download all documents as a ZIP (D)";
  setEnabled(byId("undo"), cuts.decisions.length > 0 && !saving);
  setEnabled(byId("redo"), cuts.canRedo && !saving);
  setEnabled(byId("confirm"), !saving);
  setText(byId("confirm").querySelector("span"), saving ? "Saving…" : "Confirm");
  byId("confirm").hidden = isSettled(cuts);
  byId("next-bundle").hidden = !isSettled(cuts);
  grid.draw(view);
  drawInspector(view);
}

function moveTo(position) {
  view.position = Math.max(0, Math.min(view.cuts.bundle.pages - 1, position));
  draw();
  grid.reveal(view.position);
  if (document.activeElement !== byId("grid")) announce(describePage(view.cuts, view.position));
}

function moveToDoubt(step) {
  const { open, doubts } = view.cuts;
  const ring = (open.length ? open : [...doubts.keys()]).toSorted((a, b) => (a - b) * step);
  if (!ring.length) return announce("No doubts.");
  moveTo(ring.find((position) => (position - view.position) * step > 0) ?? ring[0]);
}

function moveToDocument(step) {
  const { cuts, position } = view;
  const index = step > 0 ? cuts.documentOf[position] + 1 : cuts.documentOf[Math.max(0, position - 1)];
  moveTo(cuts.ranges[index]?.[0] ?? position);
}

/** `edit` changes the cuts, and gives the position that it changed, or null. */
function change(edit) {
  const { cuts, saving } = view;
  const position = saving || cuts.bundle.password_protected ? null : edit(cuts);
  if (position === null) return;
  if (byId("editor-notice").classList.contains("good")) notify(null);
  moveTo(position);
  const done = `${cuts.isCut(position) ? "Cut" : "Joined"} between pages ${position} and ${position + 1}.`;
  announce(`${done} ${counted(cuts.ranges.length, "document")}, ${counted(cuts.open.length, "doubt")} left.`);
  saveDraft(cuts);
}

const decide = (cut, position = view.position) => change((cuts) => (cuts.decide(position, cut) ? position : null));

const toggle = (position) => decide(!view.cuts.isCut(position), position);

async function confirm() {
  const mine = view;
  const { bundle, ranges, open } = mine.cuts;
  if (mine.saving) return;
  const unchecked = `${counted(open.length, "doubt")} will stay as shown.`;
  if (open.length && !(await ask("Confirm without checking every doubt?", unchecked, "Confirm anyway"))) return;
  if (mine !== view) return;
  mine.saving = true;
  notify(null);
  draw();
  try {
    mine.cuts = new Cuts(await putRanges(bundle, ranges));
    dropDraft(bundle.id);
    if (mine === view) notify(`Confirmed as ${counted(mine.cuts.ranges.length, "document")}.`, "good");
  } catch (problem) {
    if (problem.code !== "stale_revision") throw problem;
    const theirs = await getBundle(bundle.id);
    if (mine === view) showTheirs(theirs, ranges);
  } finally {
    mine.saving = false;
    if (mine === view) {
      moveTo(mine.cuts.open[0] ?? mine.position);
      byId("grid").focus();
    }
  }
}

function showTheirs(bundle, myRanges) {
  const disputed = differences(myRanges, bundle.ranges);
  view.cuts = new Cuts(bundle, [], disputed);
  dropDraft(bundle.id);
  const news = "Someone else confirmed this bundle while you were working on it";
  const places = `It differs from yours in ${counted(disputed.length, "place")}, marked as doubts.`;
  if (disputed.length) notify(`${news}, so your changes were not saved. This is their version. ${places}`);
  else notify(`${news}, with the same cuts as yours.`, "good");
}

async function openNext() {
  const mine = view;
  const { items } = await listBundles({ ...REVIEW_QUEUE, limit: 50 });
  const next = items.find((bundle) => bundle.id !== mine.cuts.bundle.id && !bundle.password_protected);
  if (mine === view) location.hash = next ? `#/bundles/${next.id}` : "#/";
}

async function downloadAll() {
  const { bundle, changes } = view.cuts;
  if (changes) return announce("Confirm your changes first.");
  await download(`bundles/${bundle.id}/archive`, `${bundle.filename.replace(/\.(pdf|tiff?)$/i, "")}.zip`);
}

async function downloadPart() {
  const { bundle, documentOf } = view.cuts;
  const index = documentOf[view.position];
  await download(`bundles/${bundle.id}/documents/${index}`, bundle.documents[index].filename);
}

const reporting = (action) => async () => {
  const mine = view;
  try {
    await action();
  } catch (problem) {
    if (mine === view) notify(problem.message, "bad");
  }
};

// The id of each action's button, its keys, and what it does.
const ACTIONS = [
  ["cut", ["c"], () => decide(true)],
  ["join", ["j"], () => decide(false)],
  ["next-doubt", ["n"], () => moveToDoubt(1)],
  ["previous-doubt", ["p"], () => moveToDoubt(-1)],
  ["undo", ["z", "Ctrl+z"], () => change((cuts) => cuts.undo())],
  ["redo", ["Shift+z", "Ctrl+Shift+z", "Ctrl+y"], () => change((cuts) => cuts.redo())],
  ["confirm", [], reporting(confirm)],
  ["next-bundle", [], reporting(openNext)],
  ["download", ["d"], reporting(downloadAll)],
  ["download-part", [], reporting(downloadPart)],
  ["help", ["?"], () => shown(byId("help-dialog"))],
];
const KEYS = {
  ...Object.fromEntries(ACTIONS.flatMap(([, keys, action]) => keys.map((key) => [key, action]))),
  "Ctrl+Enter": () => byId(isSettled(view.cuts) ? "next-bundle" : "confirm").click(),
  ArrowLeft: () => moveTo(view.position - 1),
  ArrowRight: () => moveTo(view.position + 1),
  "[": () => moveToDocument(-1),
  "]": () => moveToDocument(1),
  g: () => byId("go").focus(),
  v: () => zoom(view),
};
// Elsewhere these scroll, or press the button that has the focus.
const GRID_KEYS = {
  " ": () => toggle(view.position),
  ArrowUp: () => moveTo(view.position - grid.columns),
  ArrowDown: () => moveTo(view.position + grid.columns),
  PageUp: () => moveTo(view.position - grid.pagesInSight),
  PageDown: () => moveTo(view.position + grid.pagesInSight),
  Home: () => moveTo(0),
  End: () => moveTo(Infinity),
};

function keyName(event) {
  const letter = /^[a-z]$/i.test(event.key);
  // Many keyboards type a bracket with AltGr or Option.
  if (event.altKey) return "[]".includes(event.key) ? event.key : null;
  const held = `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${letter && event.shiftKey ? "Shift+" : ""}`;
  return held + (letter ? event.key.toLowerCase() : event.key);
}

document.addEventListener("keydown", (event) => {
  if (!view || event.target.matches("input") || document.querySelector("dialog[open]")) return;
  const action = KEYS[keyName(event)] ?? (event.target === byId("grid") && GRID_KEYS[keyName(event)]);
  if (!action) return;
  event.preventDefault();
  // Held down, this key would confirm bundle after bundle unseen.
  if (!(event.repeat && event.key === "Enter")) action();
});
for (const [id, , action] of ACTIONS) onPress(byId(id), action);
for (const sheet of byId("spread").querySelectorAll("button")) onPress(sheet, () => zoom(view));
byId("go").addEventListener("keydown", ({ key, target }) => {
  if (key !== "Enter" && key !== "Escape") return;
  const page = key === "Enter" && Math.round(target.valueAsNumber);
  target.value = "";
  byId("grid").focus();
  if (page) moveTo(page - 1);
});
