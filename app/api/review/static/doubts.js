// Where a person should look. A position is a page, and the boundary before it.

// A boundary is in doubt when the model gives its own choice less than this.
const SURE = 0.9;
// Many slight doubts can add up to a bundle that needs review. Then the greatest few are shown.
const FEWEST_DOUBTS = 3;

/** For each position to look at: its `mark`, the `messages` that say why, and the `evidence` to show on the pages. */
export function doubtsOf(bundle, boundaries) {
  const doubts = new Map();
  const add = (position, { message, marks = [] } = {}) => {
    const mark = boundaries.get(position)?.forced ? "forced" : "unsure";
    const doubt = doubts.get(position) ?? { mark, messages: [], evidence: [] };
    if (message && !doubt.messages.includes(message)) doubt.messages.push(message);
    doubt.evidence.push(...marks);
    doubts.set(position, doubt);
  };
  for (const { range, doubts: own } of bundle.documents.filter((part) => part.needs_review)) {
    for (const doubt of own) add(placeOf(doubt) ?? range[0], doubt);
    if (!own.length) add(range[0]);
  }
  if (bundle.needs_review && !("doubts" in bundle.documents[0]))
    for (const { before } of leastSure(bundle)) add(before);
  return doubts;
}

/** Evidence is mostly of two pages that disagree, and the second of them is where to look. */
function placeOf({ before, marks }) {
  const [first, second] = [...new Set(marks.map((mark) => mark.page))].sort((a, b) => a - b);
  return before ?? second ?? first;
}

/** A result that release 0.1 stored names no doubts, so they are taken from its boundaries. */
function leastSure({ boundaries }) {
  const sureness = (boundary) => (boundary.cut ? boundary.probability : 1 - boundary.probability);
  const unsure = boundaries.filter((boundary) => boundary.forced || sureness(boundary) < SURE);
  return unsure.length ? unsure : boundaries.toSorted((a, b) => sureness(a) - sureness(b)).slice(0, FEWEST_DOUBTS);
}

/** The places to mark, by page. */
export function evidenceOf(doubts) {
  const marks = new Map(
    [...doubts.values()].flatMap((doubt) => doubt.evidence).map((mark) => [JSON.stringify(mark), mark]),
  );
  return Map.groupBy(marks.values(), (mark) => mark.page);
}

/** The bundle's warnings, without those that only repeat a doubt after naming its document. */
export function otherWarnings({ warnings }, doubts) {
  const said = new Set([...doubts.values()].flatMap((doubt) => doubt.messages.map((message) => message.toLowerCase())));
  return warnings.filter((warning) => !said.has(warning.toLowerCase().replace(/^.*?: /, "")));
}
