// Pages, boundaries and documents in plain words, for the eye and for a screen reader.

import { partsOfKey } from "./facts.js";
import { REASONS } from "./reasons.js";
import { counted, kindName, pageList, percent } from "./words.js";

export const MARKS = {
  unsure: { name: "Unsure", icon: "unsure" },
  forced: { name: "Forced", icon: "forced" },
  disputed: { name: "Differs from yours", icon: "forced" },
  checked: { name: "Checked", icon: "check" },
  changed: { name: "Changed" },
};

export const FIELD_NAMES = {
  kind: "Kind",
  issuer: "Issuer",
  date: "Date",
  reference: "Reference",
  key: "Key",
  title: "Title",
  filename: "File name",
};

export const signsAt = (plan, position) =>
  (plan.boundaries.get(position)?.reasons ?? []).map((reason) => REASONS[reason] ?? reason);

export function titleOf(plan, document) {
  const field = (name) => plan.field(name, document);
  const [what, which] = [kindName(field("kind")) || field("title"), field("key") || field("reference")];
  return [what, !what.includes(which) && which, field("issuer")].filter(Boolean).join(" · ");
}

export function whyNoDocument({ start, end }) {
  const pages = pageList(Array.from({ length: end - start }, (_, index) => start + index));
  const subject =
    end - start > 1
      ? `Pages ${pages} are left out or moved, so they make`
      : `Page ${pages} is left out or moved, so it makes`;
  return `${subject} no document.`;
}

export function chanceAt(plan, position) {
  const boundary = plan.boundaries.get(position);
  if (position === 0) return "The first page always starts a document.";
  if (!boundary)
    return plan.empty.has(position) ? `Page ${position + 1} has no content.` : "This place was not scored.";
  // Its chance says only that the limit left no choice.
  if (boundary.reasons.includes("max_pages")) return "";
  return `Chance that page ${position + 1} starts a new document: ${percent(boundary.probability)}.`;
}

function myVersion([key, value]) {
  const [what, page] = partsOfKey(key);
  if (what === "cut") return `You had ${value ? "a" : "no"} cut here.`;
  if (what === "drop") return `You had page ${page + 1} ${value ? "left out" : "in its document"}.`;
  if (what === "turn") return `You had page ${page + 1} ${value ? `turned by ${value}°` : "not turned"}.`;
  if (what === "move")
    return `You had page ${page + 1} ${value === null ? "in its place" : `next to page ${Math.round(value) + 1}`}.`;
  return `You had ${value ? `“${value}”` : "nothing"} as its ${FIELD_NAMES[what].toLowerCase()}.`;
}

/** Why a person should look at this position. */
export function concernsAt(plan, position) {
  const range = plan.rangeAt(position);
  const concerns = plan.disputes.get(position)?.map(myVersion) ?? plan.doubts.get(position)?.messages ?? [];
  return range.number ? concerns : [...concerns, whyNoDocument(range)];
}

/** What was done to a page, or null. */
export function fateOf(plan, page) {
  if (plan.get("drop", page)) return "left out";
  return plan.get("move", page) === null ? null : `in document ${plan.documentOf(page).number}`;
}

export function headline(plan, position) {
  const pages = `${position} and ${position + 1}`;
  if (plan.get("move", position) !== null && !plan.get("drop", position)) {
    return `Page ${position + 1} is moved to document ${plan.documentOf(position).number}`;
  }
  return !position
    ? "Start of the bundle"
    : plan.get("cut", position)
      ? `Cut between pages ${pages}`
      : `Pages ${pages} are joined`;
}

export function describePage(plan, page) {
  const range = plan.rangeAt(page);
  const [mark, starts] = [plan.markOf(page), page === range.start];
  const place = range.number ? `${starts ? "starts" : "continues"} document ${range.number}` : "makes no document";
  const facts = starts && range.number ? [counted(range.pages.length, "page"), titleOf(plan, range)] : [];
  const summary = [
    `Page ${page + 1} ${place}`,
    ...facts,
    fateOf(plan, page),
    plan.get("turn", page) && "turned",
    MARKS[mark]?.name,
  ];
  const why = plan.open.includes(page) ? [...concernsAt(plan, page), chanceAt(plan, page), ...signsAt(plan, page)] : [];
  return [`${summary.filter(Boolean).join(", ")}.`, ...why].filter(Boolean).join(" ");
}
