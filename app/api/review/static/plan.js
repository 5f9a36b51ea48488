// One bundle as a person changes it. A step is a list of `[key, value]` facts, and is undone as one.
// A `[key]` with no value decides for the saved one.

import { doubtsOf, evidenceOf, otherWarnings } from "./doubts.js";
import { FIELDS, USUAL, factsOf, isField, keyOf, partsOfKey, savedFacts, valueIn } from "./facts.js";

const pageOf = (key) => partsOfKey(key)[1];

export class Plan {
  #undone = [];
  #decided;
  #facts;
  #ranges;
  #rangeOf;
  #moves;

  /** `disputed` are the facts of an earlier draft from which the bundle now differs. */
  constructor(bundle, steps = [], disputed = []) {
    Object.assign(this, { bundle, steps, disputed });
    this.saved = savedFacts(bundle);
    this.found = new Map(bundle.documents.map((part) => [part.range[0], part]));
    this.boundaries = new Map(bundle.boundaries.map((boundary) => [boundary.before, boundary]));
    this.doubts = doubtsOf(bundle, this.boundaries);
    this.evidence = evidenceOf(this.doubts);
    this.warnings = otherWarnings(bundle, this.doubts);
    this.empty = new Set(bundle.empty_pages ?? bundle.documents.flatMap((part) => part.dropped_pages));
    this.#settle();
  }

  get(what, page) {
    return this.#facts.get(keyOf(what, page)) ?? USUAL[what];
  }

  /** What a person gave a document, or else what was found. */
  field(name, document) {
    return this.get(name, document.start) ?? this.found.get(document.start)?.[name] ?? "";
  }

  /** The stretch between two cuts in which a page lies. Its `number` is null if none of its pages is left. */
  rangeAt(page) {
    return this.#ranges[this.#rangeOf[page]];
  }

  /** The document that a page belongs to, which is its range's unless it was moved. */
  documentOf(page) {
    return this.rangeAt(Math.round(this.#placeOf(page)));
  }

  /** `disputed`, `unsure` or `forced` until someone decides; then `checked` or `changed`. Otherwise null. */
  markOf(position) {
    if (this.disputes.has(position)) return "disputed";
    if (this.get("cut", position) !== valueIn(this.saved, keyOf("cut", position))) return "changed";
    if (!this.doubts.has(position)) return null;
    return this.open.includes(position) ? this.doubts.get(position).mark : "checked";
  }

  /** The step that puts a page just after (1) or before (-1) another. */
  moving(page, other, side) {
    const from = this.#placeOf(other);
    const limits = [Math.round(from), Math.round(from) + side / 2, ...this.#moves.map(([, place]) => place)];
    const room = Math.min(...limits.map((place) => (place - from) * side).filter((distance) => distance > 0));
    return [[keyOf("move", page), from + (side * room) / 2]];
  }

  /** With `typing`, a step replaces the last one if that was to the same field. */
  take(step, typing = false) {
    const last = this.steps.at(-1);
    if (typing && last?.length === 1 && last[0][0] === step[0][0]) this.steps.pop();
    this.steps.push(step);
    this.#undone = [];
    this.#settle();
  }

  get isSettled() {
    return this.bundle.confirmed && !this.changes && !this.disputes.size;
  }

  get canRedo() {
    return this.#undone.length > 0;
  }

  undo() {
    return this.#shift(this.steps, this.#undone);
  }

  redo() {
    return this.#shift(this.#undone, this.steps);
  }

  /** What the service is to be told. A range with no page left joins the one before it. */
  correction() {
    const starts = this.documents.map(({ start }, index) => (index ? start : 0));
    const ranges = starts.map((start, index) => [start, starts[index + 1] ?? this.bundle.pages]);
    const given = ({ start }) =>
      FIELDS.filter((name) => this.get(name, start) !== undefined).map((name) => [name, this.get(name, start) || null]);
    const moves = this.#moves.flatMap(([page, place]) => {
      const document = this.documentOf(page).number - 1;
      if (document < 0) return [];
      return [
        { page, document, before: Math.ceil(place) < ranges[document][1] ? Math.max(0, Math.ceil(place)) : null },
      ];
    });
    return {
      ranges,
      documents: this.documents.map((document) => Object.fromEntries(given(document))),
      dropped_pages: this.#all("drop").map(([page]) => page),
      turns: this.#all("turn").map(([page, degrees]) => ({ page, degrees })),
      moves,
    };
  }

  /** The facts of my version, which takes my side in each dispute that is still open. */
  mine() {
    const disputes = [...this.disputes.values()].flat();
    return factsOf((disputes.length ? new Plan(this.bundle, [...this.steps, disputes]) : this).correction());
  }

  #placeOf(page) {
    return this.get("move", page) ?? page;
  }

  /** The `[page, value]` of every such fact that is not the usual one. */
  #all(what) {
    const [prefix, found] = [keyOf(what, ""), []];
    this.#facts.forEach(
      (value, key) =>
        key.startsWith(prefix) && value !== USUAL[what] && found.push([Number(key.slice(prefix.length)), value]),
    );
    return found;
  }

  /** Gives the page that the step was about, or null if there was none. */
  #shift(from, to) {
    if (!from.length) return null;
    to.push(from.pop());
    this.#settle();
    return pageOf(to.at(-1)[0][0]);
  }

  #settle() {
    const withValue = (fact) => (fact.length > 1 ? fact : [fact[0], valueIn(this.saved, fact[0])]);
    this.#decided = new Map(this.steps.flat().map(withValue));
    this.#facts = new Map([...this.saved, ...this.#decided]);
    this.#arrange();
    this.disputes = Map.groupBy(
      this.disputed.filter(([key]) => !this.#decided.has(key)),
      ([key]) => pageOf(key),
    );
    const isSeen = (page) => ["cut", "drop", "move"].some((what) => this.#decided.has(keyOf(what, page)));
    const unseen = [...this.doubts.keys()].filter((page) => !isSeen(page));
    this.open = [...(this.disputes.size ? this.disputes.keys() : unseen)].sort((a, b) => a - b);
    const changed = [...this.#decided.keys()].filter((key) => this.#decided.get(key) !== valueIn(this.saved, key));
    const { fields = [], others = [] } = Object.groupBy(changed, (key) => (isField(key) ? "fields" : "others"));
    // All of one document's fields are one change, and none once it has been joined to another.
    this.changes = others.length + new Set(fields.map(pageOf).filter((page) => this.get("cut", page))).size;
  }

  #arrange() {
    const { pages } = this.bundle;
    const [starts, dropped] = ["cut", "drop"].map((what) => new Set(this.#all(what).map(([page]) => page)));
    const moved = new Map((this.#moves = this.#all("move").sort((a, b) => a[1] - b[1])));
    const place = (page) => moved.get(page) ?? page;
    this.#ranges = [];
    this.#rangeOf = new Uint32Array(pages);
    for (let page = 0; page < pages; page++) {
      if (starts.has(page)) this.#ranges.push({ start: page, end: page, pages: [], number: null });
      this.#ranges.at(-1).end += 1;
      this.#rangeOf[page] = this.#ranges.length - 1;
    }
    const kept = Array.from({ length: pages }, (_, page) => page).filter((page) => !dropped.has(page));
    for (const page of kept.sort((a, b) => place(a) - place(b))) this.rangeAt(Math.round(place(page))).pages.push(page);
    this.documents = this.#ranges.filter((range) => range.pages.length);
    this.documents.forEach((document, index) => (document.number = index + 1));
    this.emptied = this.#ranges.filter((range) => !range.pages.length);
  }
}
