// What a person does to the open bundle, by button or by key.

import { keyOf } from "./facts.js";
import { announce } from "./notices.js";
import { counted } from "./words.js";

function take(desk, step, done, page = desk.position) {
  if (!desk.change((plan) => (plan.take(step), page))) return;
  announce(
    `${done} ${counted(desk.plan.documents.length, "document")}, ${counted(desk.plan.open.length, "doubt")} left.`,
  );
}

export function decide(desk, cut, position = desk.position) {
  const { plan } = desk;
  if (plan.get("cut", position) === cut ? !plan.open.includes(position) : position === 0) return;
  const done = position ? `${cut ? "Cut" : "Joined"} between pages ${position} and ${position + 1}.` : "Checked.";
  take(desk, [[keyOf("cut", position), cut]], done, position);
}

export const toggleCut = (desk, position = desk.position) => decide(desk, !desk.plan.get("cut", position), position);

/** Leave this doubt as it is shown, and go to the next. */
export function accept(desk) {
  if (desk.plan.disputes.has(desk.position)) settle(desk, "theirs", desk.position);
  else decide(desk, desk.plan.get("cut", desk.position));
  if (desk.plan.open.length) toDoubt(desk, 1);
}

export function toggleDrop(desk, page = desk.position) {
  const drop = !desk.plan.get("drop", page);
  take(desk, [[keyOf("drop", page), drop]], `Page ${page + 1} is ${drop ? "left out" : "put back"}.`);
}

export function turn(desk, degrees, page = desk.position) {
  take(desk, [[keyOf("turn", page), (desk.plan.get("turn", page) + degrees) % 360]], `Page ${page + 1} is turned.`);
}

/** `how` is `after`, `before`, `swap` or `back`. */
export function move(desk, page, how, other) {
  const { plan } = desk;
  const steps = {
    after: () => plan.moving(page, other, 1),
    before: () => plan.moving(page, other, -1),
    swap: () => [...plan.moving(page, other, 1), ...plan.moving(other, page, 1)],
    back: () => [[keyOf("move", page), null]],
  };
  take(desk, steps[how](), `Page ${page + 1} is moved.`);
}

/** `values` are a document's fields, by name. */
export function setFields(desk, document, values, typing = false) {
  const step = Object.entries(values).map(([name, value]) => [keyOf(name, document.start), value]);
  desk.change((plan) => (plan.take(step, typing), desk.position));
}

/** Take `mine` or `theirs` in the disputes at one page, or in all. */
export function settle(desk, side, page = null) {
  const { disputes } = desk.plan;
  const facts = page === null ? [...disputes.values()].flat() : disputes.get(page);
  if (side === "mine") take(desk, facts, "Yours is used.");
  else
    take(
      desk,
      facts.map(([key]) => [key]),
      "Theirs is kept.",
    );
}

export const undo = (desk) => desk.change((plan) => plan.undo()) && announce("Undone.");

export const redo = (desk) => desk.change((plan) => plan.redo()) && announce("Done again.");

export function toDoubt(desk, step) {
  const { open, doubts } = desk.plan;
  const ring = (open.length ? open : [...doubts.keys()]).toSorted((a, b) => (a - b) * step);
  if (!ring.length) return announce("No doubts.");
  desk.moveTo(ring.find((position) => (position - desk.position) * step > 0) ?? ring[0]);
}

export function toDocument(desk, step) {
  const { plan, position } = desk;
  const { start, end } = plan.rangeAt(step > 0 ? position : Math.max(0, position - 1));
  desk.moveTo(step < 0 ? start : end < desk.bundle.pages ? end : position);
}
