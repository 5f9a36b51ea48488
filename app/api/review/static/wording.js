// A boundary in plain words, for the eye and for a screen reader.

import { counted, percent } from "./dom.js";
import { REASONS } from "./reasons.js";

export const MARKS = {
  unsure: { name: "Unsure", icon: "unsure" },
  forced: { name: "Forced", icon: "forced" },
  disputed: { name: "Differs from yours", icon: "forced" },
  checked: { name: "Checked", icon: "check" },
  changed: { name: "Changed" },
};

export const reasonsAt = (cuts, position) =>
  (cuts.boundaries.get(position)?.reasons ?? []).map((reason) => REASONS[reason] ?? reason);

export function titleOf(cuts, start) {
  const part = cuts.saved.get(start);
  return [part?.title, !part?.title?.includes(part.reference) && part?.reference].filter(Boolean).join(" · ");
}

export function chanceAt(cuts, position) {
  const boundary = cuts.boundaries.get(position);
  if (position === 0) return "The first page always starts a document.";
  if (cuts.doubts.get(position) === "disputed") return `You had ${cuts.saved.has(position) ? "no" : "a"} cut here.`;
  if (!boundary) return "This place was not scored.";
  if (boundary.forced) return "Only the limit on a document’s length put a cut here.";
  return `Chance that page ${position + 1} starts a new document: ${percent(boundary.probability)}.`;
}

export function describePage(cuts, page) {
  const index = cuts.documentOf[page];
  const [start, end] = cuts.ranges[index];
  const mark = cuts.markOf(page);
  const place = `${page === start ? "starts" : "continues"} document ${index + 1}`;
  const facts = page === start ? [counted(end - start, "page"), titleOf(cuts, start)] : [];
  const summary = [`Page ${page + 1} ${place}`, ...facts, cuts.dropped.has(page) && "left out", MARKS[mark]?.name];
  const why = mark && mark === cuts.doubts.get(page) ? [chanceAt(cuts, page), ...reasonsAt(cuts, page)] : [];
  return [`${summary.filter(Boolean).join(", ")}.`, ...why].join(" ");
}
