// The keyboard, in the editor.

import { hasDialog, showDialog } from "./dialogs.js";
import { accept, decide, redo, toDocument, toDoubt, toggleCut, toggleDrop, turn, undo } from "./edits.js";
import { layout } from "./grid.js";
import { setZoom, zoomBy } from "./inspector.js";
import { askWhereTo } from "./moving.js";
import { html } from "./ui.js";

const by = (pages) => (desk) => desk.moveTo(desk.position + pages());
const screenful = () => layout.columns * Math.max(1, layout.rowsInSight - 1);
const into = (selector) => (desk) => {
  const input = desk.zoom ? null : document.querySelector(selector);
  input?.focus();
  input?.select();
};

// What the list of keys says, and what each key does.
const SHORTCUTS = [
  ["Next or previous doubt", { N: (desk) => toDoubt(desk, 1), P: (desk) => toDoubt(desk, -1) }],
  ["Accept as shown, and go to the next doubt", { A: accept }],
  ["Cut here, or join", { C: (desk) => decide(desk, true), J: (desk) => decide(desk, false) }],
  ["Switch between cut and joined", { Space: (desk) => toggleCut(desk) }],
  ["Leave this page out, or put it back", { X: (desk) => toggleDrop(desk) }],
  ["Turn it right, or left", { R: (desk) => turn(desk, 90), "Shift R": (desk) => turn(desk, 270) }],
  ["Move it to another document", { M: (desk) => askWhereTo(desk) }],
  ["Edit the document’s details; Esc leaves them", { E: into("#details input") }],
  [
    "Move through the pages",
    { "←": by(() => -1), "→": by(() => 1), "↑": by(() => -layout.columns), "↓": by(() => layout.columns) },
  ],
  ["Previous or next document", { "[": (desk) => toDocument(desk, -1), "]": (desk) => toDocument(desk, 1) }],
  ["Go to a page", { G: into("#go") }],
  ["View at full size", { V: (desk) => setZoom(desk, desk.zoom ? null : 1) }],
  [
    "Larger or smaller, at full size",
    { "+": (desk) => desk.zoom && zoomBy(desk, 1), "-": (desk) => desk.zoom && zoomBy(desk, -1) },
  ],
  ["Undo, redo", { Z: undo, "Shift Z": redo }],
  ["Confirm, and then open the next bundle", { "Ctrl Enter": confirmOrGoOn }],
  ["Download", { D: (desk) => desk.download() }],
];
const ACTIONS = {
  ...Object.assign({}, ...SHORTCUTS.map(([, keys]) => keys)),
  "Ctrl Z": undo,
  "Ctrl Shift Z": redo,
  "Ctrl Y": redo,
  PageUp: by(() => -screenful()),
  PageDown: by(screenful),
  Home: (desk) => desk.moveTo(0),
  End: (desk) => desk.moveTo(Infinity),
  "?": showShortcuts,
};
// At full size, these scroll.
const SCROLLING = ["Space", "↑", "↓", "PageUp", "PageDown", "Home", "End"];
const NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", "=": "+" };
const PLACES = { BracketLeft: "[", BracketRight: "]" };

function confirmOrGoOn(desk) {
  setZoom(desk, null);
  return desk.plan.isSettled ? desk.openNext() : desk.confirm();
}

export function showShortcuts() {
  const row = ([text, keys]) =>
    html`<dt>${Object.keys(keys).map((key) => html`<kbd>${key}</kbd> `)}</dt><dd>${text}</dd>`;
  showDialog({ title: "Keyboard shortcuts", no: "Close", body: () => html`<dl>${SHORTCUTS.map(row)}</dl>` });
}

function keyName({ key, code, altKey, ctrlKey, metaKey, shiftKey }) {
  // Many keyboards type a bracket with AltGr or Option.
  if (altKey) return "[]".includes(key) ? key : null;
  // On a keyboard with another alphabet, a key counts as the Latin letter in its place.
  const latin = /^[^\0-\x7f]$/u.test(key) ? (PLACES[code] ?? code.replace(/^Key/, "")) : key;
  const isLetter = /^[a-z]$/i.test(latin);
  const name = isLetter ? `${shiftKey ? "Shift " : ""}${latin.toUpperCase()}` : (NAMES[latin] ?? latin);
  return ctrlKey || metaKey ? `Ctrl ${name}` : name;
}

export function onKey(desk, event) {
  // A field that the browser fills in sends an event with no key.
  const name = event.key && keyName(event);
  if (!ACTIONS[name] || hasDialog() || (desk.zoom && SCROLLING.includes(name))) return;
  if (event.target.matches("input, select") && name !== "Ctrl Enter") return;
  if (event.target.matches("button, summary") && name === "Space") return;
  event.preventDefault();
  // Held down, these would pass doubt after doubt, and bundle after bundle, unseen.
  if (!(event.repeat && ["Ctrl Enter", "A"].includes(name))) ACTIONS[name](desk);
}
