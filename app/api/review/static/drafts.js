// Unconfirmed work. Each tab has a draft of its own, and leaves a copy for the day when it has been closed.

import { randomId } from "./ui.js";

const PREFIX = "unbundle.draft.2.";
const RELEASE_0_1 = "unbundle.draft.1.";

const read = (storage, key) => JSON.parse(storage.getItem(key));

const copies = (prefix) => Object.keys(localStorage).filter((key) => key.startsWith(prefix));

export const hasDrafts = () => copies(PREFIX).length > 0;

export const ownDraft = (id) => read(sessionStorage, PREFIX + id);

/** Make the latest draft that another tab left this tab's own. */
export function adoptDraft(id) {
  const [latest] = copies(`${PREFIX}${id}.`)
    .map((key) => read(localStorage, key))
    .sort((a, b) => b.time - a.time);
  if (latest) sessionStorage.setItem(PREFIX + id, JSON.stringify(latest));
  return latest && { ...latest, adopted: true };
}

/** `saving` says that the plan has been sent, so that a reload can tell its own confirmation from another's. */
export function saveDraft(plan, saving = false) {
  const { bundle, steps, disputed } = plan;
  dropDraft(bundle.id);
  if (!saving && (plan.isSettled || (!steps.length && !disputed.length))) return;
  const draft = { revision: bundle.revision, expires: bundle.expires_at, steps, disputed, mine: [...plan.mine()] };
  sessionStorage.setItem(PREFIX + bundle.id, JSON.stringify({ ...leaveCopy(bundle.id, draft), saving }));
}

/** Each copy has a new name, so a tab removes only what it wrote or adopted, and never another's later work. */
function leaveCopy(id, draft) {
  const named = { ...draft, time: Date.now(), copy: `${PREFIX}${id}.${randomId()}` };
  localStorage.setItem(named.copy, JSON.stringify(named));
  return named;
}

export function dropDraft(id) {
  localStorage.removeItem(ownDraft(id)?.copy);
  sessionStorage.removeItem(PREFIX + id);
}

export function dropEveryDraft(id = "") {
  dropDraft(id);
  for (const key of copies(PREFIX + id)) localStorage.removeItem(key);
}

/** Remove the copies whose bundles have expired, and convert those of the first release, which held only cuts. */
export function tidyDrafts() {
  for (const key of copies(RELEASE_0_1)) {
    const { revision, expires, decisions, ranges } = read(localStorage, key);
    const steps = decisions.map(([page, cut]) => [[`cut/${page}`, cut]]);
    const mine = ranges.map(([start]) => [`cut/${start}`, true]);
    leaveCopy(key.slice(RELEASE_0_1.length), { revision, expires, steps, disputed: [], mine });
    localStorage.removeItem(key);
  }
  for (const key of copies(PREFIX)) {
    const { expires } = read(localStorage, key);
    if (expires && new Date(expires) < new Date()) localStorage.removeItem(key);
  }
}
