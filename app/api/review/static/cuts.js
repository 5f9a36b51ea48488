// One bundle's cuts as a person changes them. A position is the boundary before the page with that index.

// A boundary is a doubt when the model gives its own choice less than this.
const SURE = 0.9;
// Many slight doubts can add up to a bundle that needs review. Then the greatest few are shown.
const FEWEST_DOUBTS = 3;

const sureness = (boundary) => (boundary.cut ? boundary.probability : 1 - boundary.probability);

function doubtsOf(bundle) {
  if (bundle.confirmed) return [];
  const doubts = bundle.boundaries.filter((boundary) => boundary.forced || sureness(boundary) < SURE);
  if (doubts.length || !bundle.needs_review) return doubts;
  return bundle.boundaries.toSorted((a, b) => sureness(a) - sureness(b)).slice(0, FEWEST_DOUBTS);
}

export class Cuts {
  #undone = [];
  #decided;

  /** `decisions` are `[position, cut]` pairs, oldest first. `disputed` are positions where two people differ. */
  constructor(bundle, decisions = [], disputed = []) {
    this.bundle = bundle;
    this.decisions = decisions;
    this.boundaries = new Map(bundle.boundaries.map((boundary) => [boundary.before, boundary]));
    this.saved = new Map(bundle.documents.map((part) => [part.range[0], part]));
    this.dropped = new Set(bundle.documents.flatMap((part) => part.dropped_pages));
    this.doubts = new Map([
      ...doubtsOf(bundle).map((boundary) => [boundary.before, boundary.forced ? "forced" : "unsure"]),
      ...disputed.map((position) => [position, "disputed"]),
    ]);
    this.#settle();
  }

  isCut(position) {
    return this.#decided.get(position) ?? this.saved.has(position);
  }

  /** `unsure`, `forced` or `disputed` until someone decides; then `checked` or `changed`. Otherwise null. */
  markOf(position) {
    if (this.isCut(position) !== this.saved.has(position)) return "changed";
    if (!this.doubts.has(position)) return null;
    return this.#decided.has(position) ? "checked" : this.doubts.get(position);
  }

  /** False if that was decided already. */
  decide(position, cut) {
    if (position === 0 || (this.isCut(position) === cut && !this.open.includes(position))) return false;
    this.decisions.push([position, cut]);
    this.#undone = [];
    this.#settle();
    return true;
  }

  get canRedo() {
    return this.#undone.length > 0;
  }

  undo() {
    return this.#shift(this.decisions, this.#undone);
  }

  redo() {
    return this.#shift(this.#undone, this.decisions);
  }

  #shift(from, to) {
    if (!from.length) return null;
    to.push(from.pop());
    this.#settle();
    return to.at(-1)[0];
  }

  #settle() {
    const { pages } = this.bundle;
    this.#decided = new Map(this.decisions);
    this.ranges = [];
    this.documentOf = new Uint32Array(pages);
    for (let page = 0; page < pages; page++) {
      if (this.isCut(page)) this.ranges.push([page, page]);
      this.ranges.at(-1)[1] += 1;
      this.documentOf[page] = this.ranges.length - 1;
    }
    this.open = [...this.doubts.keys()].filter((position) => !this.#decided.has(position)).sort((a, b) => a - b);
    this.changes = [...this.#decided].filter(([position, cut]) => cut !== this.saved.has(position)).length;
  }
}

/** The positions at which only one of two lists of ranges has a cut. */
export function differences(ranges, others) {
  const [ours, theirs] = [ranges, others].map((each) => new Set(each.map(([start]) => start)));
  return [...ours, ...theirs].filter((position) => ours.has(position) !== theirs.has(position));
}
