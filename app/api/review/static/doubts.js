// Where a person should look. A position is a page, and the boundary before it.

// A boundary is in doubt when the model gives its own choice less than this.
const SURE = 0.9;

const sureness = (boundary) => (boundary.cut ? boundary.probability : 1 - boundary.probability);

const isInDoubt = (boundary) => boundary.forced || sureness(boundary) < SURE;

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
  for (const boundary of bundle.boundaries) if (boundary.forced) add(boundary.before);
  for (const part of doubtfulDocuments(bundle)) {
    const [start, end] = part.range;
    const around = Array.from({ length: end - start + 1 }, (_, index) => boundaries.get(start + index)).filter(Boolean);
    const unsure = around.filter(isInDoubt);
    const weakest = around.toSorted((a, b) => sureness(a) - sureness(b))[0]?.before ?? start;
    for (const boundary of unsure) add(boundary.before);
    for (const doubt of part.doubts ?? []) {
      // Evidence is mostly of two pages that disagree, and the second of them is where to look.
      const [first, second] = [...new Set(doubt.marks.map((mark) => mark.page))].sort((a, b) => a - b);
      add(second ?? first ?? weakest, doubt);
    }
    if (!unsure.length && !part.doubts?.length) add(weakest);
  }
  return doubts;
}

/** The places to mark, by page. */
export function evidenceOf(doubts) {
  const marks = new Map([...doubts.values()].flatMap((doubt) => doubt.evidence).map((mark) => [JSON.stringify(mark), mark]));
  return Map.groupBy(marks.values(), (mark) => mark.page);
}

function doubtfulDocuments({ confirmed, documents, needs_review: needed }) {
  if (confirmed || !needed) return [];
  // A result that an earlier release stored judges only the whole bundle.
  const least = documents.reduce((a, b) => (b.confidence < a.confidence ? b : a));
  return documents.filter((part) => part.needs_review ?? (part === least || part.confidence < SURE));
}
