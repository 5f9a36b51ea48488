// A bundle's arrangement as a flat map, in which two versions are easy to compare. Its keys are "WHAT/PAGE":
//
//   cut    true where a document starts
//   drop   true where the page is left out
//   turn   degrees, clockwise
//   move   the place that the page takes: 4.25 is just after page 4 in its document, and 3.75 just before it
//   kind, issuer and the other `FIELDS`   what a person gave the document that starts there

import { folded } from "./words.js";

export const FIELDS = ["kind", "issuer", "date", "reference", "key", "title", "filename"];
export const USUAL = { cut: false, drop: false, turn: 0, move: null };

export const keyOf = (what, page) => `${what}/${page}`;

export function partsOfKey(key) {
  const [what, page] = key.split("/");
  return [what, Number(page)];
}

export const isField = (key) => FIELDS.includes(partsOfKey(key)[0]);

export const valueIn = (facts, key) => (facts.has(key) ? facts.get(key) : USUAL[partsOfKey(key)[0]]);

/** The facts of a correction, as the service takes it. */
export function factsOf({ ranges, documents, dropped_pages: dropped, turns, moves }) {
  const facts = new Map();
  ranges.forEach(([start], index) => {
    facts.set(keyOf("cut", start), true);
    for (const [field, value] of Object.entries(documents[index])) facts.set(keyOf(field, start), value ?? "");
  });
  for (const page of dropped) facts.set(keyOf("drop", page), true);
  for (const { page, degrees } of turns) facts.set(keyOf("turn", page), degrees);
  const gapOf = ({ document, before }) => (before === null ? ranges[document][1] - 1 : before - 0.5);
  for (const [from, group] of Map.groupBy(moves, gapOf)) {
    group.forEach(({ page }, index) => facts.set(keyOf("move", page), from + (index + 1) / (group.length + 1) / 2));
  }
  return facts;
}

/** The facts of a result. One that an earlier release stored lacks some of its lists. */
export function savedFacts({ ranges, documents, turns = [], moves = [] }) {
  const given = documents.map((part) =>
    Object.fromEntries((part.corrected ?? []).map((field) => [field, part[field]])),
  );
  return factsOf({
    ranges,
    documents: given,
    dropped_pages: documents.flatMap((part) => part.dropped_pages),
    turns,
    moves,
  });
}

// The service tidies what is typed, and that is no difference.
const gist = (text) =>
  folded(text)
    .replace(/\.pdf$/, "")
    .replace(/[^\p{L}\p{N}]/gu, "");

/** Where `theirs` is not `mine`, with my value for each. A field that only they filled in is no difference. */
export function differences(mine, theirs) {
  const differs = (key) => {
    const [ours, other] = [valueIn(mine, key), valueIn(theirs, key)];
    if (!isField(key)) return ours !== other;
    return ours !== undefined && gist(ours) !== gist(other ?? "");
  };
  return [...new Set([...mine.keys(), ...theirs.keys()])].filter(differs).map((key) => [key, valueIn(mine, key)]);
}
