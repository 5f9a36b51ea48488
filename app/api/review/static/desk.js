// One open bundle: keeping it up to date, changing it and confirming it.

import { REVIEW_QUEUE, cancelled, get, putCorrection, splitAgain, summaries } from "./api.js";
import { downloadArchive, downloadFrom, erase, isLocked, unlock } from "./bundles.js";
import { ask } from "./dialogs.js";
import { adoptDraft, dropDraft, ownDraft, saveDraft } from "./drafts.js";
import { FIELDS, differences, savedFacts } from "./facts.js";
import { announce, attempt, notify } from "./notices.js";
import { Plan } from "./plan.js";
import { Previews } from "./previews.js";
import { focusOn, pause, redraw } from "./ui.js";
import { describePage, whyNoDocument } from "./wording.js";
import { counted, failureText, folded, hasEnded } from "./words.js";

const WATCH_SECONDS = 5;

export class Desk {
  /** Null until the bundle has been split. */
  plan = null;
  bundle = null;
  position = 0;
  /** How many times the position was chosen, so that the grid can follow it even when it stays the same. */
  visits = 0;
  /** What the service is doing for us, in words. Nothing can be changed meanwhile. */
  busy = null;
  /** The scale of the full-size view, or null while that is closed. */
  zoom = null;
  kinds = [];
  #isOpen = true;

  /** It opens at the first document that holds the words `sought`, if there are any. */
  constructor(id, sought) {
    Object.assign(this, { id, sought });
    this.#watch();
  }

  close() {
    this.#isOpen = false;
    this.previews?.close();
  }

  moveTo(position) {
    this.position = Math.max(0, Math.min(this.bundle.pages - 1, position));
    this.visits += 1;
    if (document.activeElement.id !== "grid") announce(describePage(this.plan, this.position));
    redraw();
  }

  /** `edit` changes the plan, and gives the page to show, or null if it did nothing. */
  change(edit) {
    const page = this.busy ? null : edit(this.plan);
    redraw();
    if (page === null) return false;
    for (const topic of ["news", "download"]) notify(topic, null);
    if (page !== this.position) this.moveTo(page);
    saveDraft(this.plan);
    return true;
  }

  async confirm() {
    if (this.busy || this.plan.isSettled) return;
    const { plan } = this;
    if (plan.disputes.size)
      return notify("save", "Nothing was saved. First choose between their version and yours.", "bad");
    if (!plan.documents.length)
      return notify("save", "Every page is left out. Put one back, or delete the bundle.", "bad");
    const unchecked = `${counted(plan.open.length, "doubt")} will stay as shown.`;
    if (plan.open.length && !(await ask("Confirm without checking every doubt?", unchecked, "Confirm anyway"))) return;
    if (this.#isOpen && plan === this.plan) await this.#save();
  }

  async splitAgain(options) {
    await this.#work("Splitting…", "was not split again.", async () => {
      const bundle = await this.#withPassword(() => splitAgain(this.bundle, options));
      dropDraft(this.id);
      this.#show(new Plan(bundle));
      this.#tell(`Split again into ${counted(bundle.ranges.length, "document")}. Check them, then confirm.`, "good");
    });
  }

  async unlock() {
    await attempt("previews", "The pages cannot be shown.", () => this.#unlock());
  }

  /** Download one document, or all. */
  async download(document = null) {
    const { bundle, plan } = this;
    if (plan.changes || this.busy) {
      return notify(
        "download",
        "Nothing was downloaded, because the files do not have your changes yet. Confirm first.",
        "bad",
      );
    }
    const onStale = () => this.#load();
    if (!document) return downloadArchive(bundle, onStale);
    const { filename } = bundle.documents[document.number - 1];
    return downloadFrom(bundle, `documents/${document.number - 1}`, filename.split("/").at(-1), onStale);
  }

  async erase() {
    if ((await erase(this.bundle)) && this.#isOpen) location.hash = "#/";
  }

  async openNext() {
    await attempt("next", "The next bundle cannot be opened.", async () => {
      const { items } = await get("bundles", { ...REVIEW_QUEUE, limit: 100 });
      // One that is passed over leads to the one after it, and so in time to all.
      const next = items[items.findIndex((bundle) => bundle.id === this.id) + 1] ?? items[0];
      if (this.#isOpen) location.hash = next && next.id !== this.id ? `#/bundles/${next.id}` : "#/";
    });
  }

  /** Follow a job to its end, and then notice when someone else changes or deletes the bundle. */
  async #watch() {
    while (this.#isOpen) {
      try {
        if (!this.busy && !(this.plan && document.hidden) && (await this.#hasChanged())) await this.#load();
        if (this.#isOpen) notify("connection", null);
      } catch (problem) {
        const isGone = problem.code === "not_found";
        if (this.#isOpen) notify("connection", `${isGone ? "This bundle is gone. " : ""}${problem.message}`, "bad");
        if (isGone) return;
      }
      if (this.bundle?.error) return;
      await pause(this.plan ? WATCH_SECONDS : 1);
    }
  }

  async #hasChanged() {
    if (!this.plan) return true;
    const latest = (await summaries([this.id])).get(this.id);
    if (latest?.revision !== this.bundle.revision) return true;
    // A download shortens the time for which a bundle waits.
    this.bundle.expires_at = latest.expires_at;
    redraw();
    return false;
  }

  async #load(evenIfBusy = false) {
    const bundle = await get(`bundles/${this.id}`);
    if (!this.#isOpen || (this.busy && !evenIfBusy) || (this.plan && bundle.revision <= this.bundle.revision)) return;
    document.title = `${bundle.filename} – Unbundle`;
    if (bundle.error) notify("news", `This file was not split. ${failureText(bundle.error)}`, "bad");
    if (bundle.error || !hasEnded(bundle)) this.bundle = bundle;
    else if (this.plan) this.#catchUp(bundle, ownDraft(this.id));
    else this.#begin(bundle, ownDraft(this.id) ?? adoptDraft(this.id));
    redraw();
  }

  #begin(bundle, draft) {
    this.previews = new Previews(bundle, isLocked(bundle));
    if (draft && draft.revision !== bundle.revision) this.#catchUp(bundle, draft);
    else this.#show(new Plan(bundle, draft?.steps, draft?.disputed));
    this.moveTo(this.#firstSought() ?? this.plan.open[0] ?? this.plan.documents[1]?.start ?? 1);
    focusOn("grid");
    if (draft?.adopted && this.plan.changes)
      this.#tell("These are your unconfirmed changes from another tab, or an earlier visit.");
    if (draft?.saving && draft.revision === bundle.revision) this.#save();
    else if (isLocked(bundle)) redraw().then(() => this.unlock());
    // Without the list, a kind can still be typed.
    get("kinds")
      .then(
        ({ items }) => (this.kinds = items),
        () => {},
      )
      .then(redraw);
  }

  #firstSought() {
    const words = folded(this.sought)
      .split(/\s+/)
      .filter((word) => word && !folded(this.bundle.filename).includes(word));
    const holds = (part) => words.every((word) => FIELDS.some((name) => folded(part[name] ?? "").includes(word)));
    return words.length ? this.bundle.documents.find(holds)?.range[0] : undefined;
  }

  /** Show a newer revision. Wherever a draft differs from it is kept, until the person has chosen. */
  #catchUp(bundle, draft) {
    const disputed = draft ? differences(new Map(draft.mine), savedFacts(bundle)) : [];
    this.#show(new Plan(bundle, [], disputed));
    saveDraft(this.plan);
    notify("save", null);
    const done = bundle.confirmed ? "confirmed" : "split again";
    if (disputed.length) this.#tell(null);
    else if (!draft) this.#tell(`This bundle has been ${done} by someone else. This is their version.`);
    else if (draft.saving && bundle.confirmed) this.#tell(confirmedAs(bundle), "good");
    else this.#tell(`This bundle has been ${done} meanwhile, just as you had it.`, "good");
  }

  async #save() {
    const { plan } = this;
    await this.#work("Saving…", "was not confirmed, and your changes are kept here.", async () => {
      saveDraft(plan, true);
      try {
        const bundle = await this.#withPassword(() => putCorrection(plan.bundle, plan.correction()));
        dropDraft(this.id);
        this.#show(new Plan(bundle));
        notify("download", null);
        this.#tell([confirmedAs(bundle), ...plan.emptied.slice(0, 3).map(whyNoDocument)].join(" "), "good");
      } catch (problem) {
        // Unless the service said no, it may have saved it.
        if (problem.code === "cancelled" || (problem.status && problem.status < 500 && problem.status !== 412))
          saveDraft(plan);
        throw problem;
      }
    });
  }

  async #work(busy, failed, action) {
    this.busy = busy;
    this.#tell(null);
    redraw();
    await attempt("save", `${this.bundle.filename} ${failed}`, () =>
      action().catch((problem) => {
        if (problem.code !== "stale_revision" || !this.#isOpen) throw problem;
        return this.#load(true);
      }),
    );
    this.busy = null;
    if (this.#isOpen && !this.zoom) focusOn("grid");
    redraw();
  }

  /** A protected bundle that is confirmed as it stands needs no password, so the service says when to ask. */
  async #withPassword(call) {
    try {
      return await call();
    } catch (problem) {
      if (problem.code !== "password_protected" || !isLocked(this.bundle)) throw problem;
      if (!(await this.#unlock())) throw cancelled();
      return call();
    }
  }

  async #unlock() {
    this.previews.locked = !(await unlock(this.bundle));
    redraw();
    return !this.previews.locked;
  }

  #show(plan) {
    Object.assign(this, { plan, bundle: plan.bundle });
    if (this.#isOpen) this.moveTo(plan.open[0] ?? this.position);
  }

  #tell(news, tone) {
    if (this.#isOpen) notify("news", news, tone);
  }
}

const confirmedAs = (bundle) => `Confirmed as ${counted(bundle.ranges.length, "document")}.`;
