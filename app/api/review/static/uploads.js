// Files on their way to the service. The list lives as long as the tab, and a file is held until it has arrived.
//
// An upload's `state` is waiting, sending, locked (it needs a password), unsent, refused, sent or deleted.

import { passwords, splitAgain, summaries, upload } from "./api.js";
import { unlock } from "./bundles.js";
import { announce, attempt } from "./notices.js";
import { pause, randomId, redraw } from "./ui.js";
import { clear, createStore, del, entries, set } from "./vendor/idb-keyval.js";
import { hasEnded } from "./words.js";

const ITEM = "unbundle.uploads.1";
// More than one, so that a file that hangs does not hold up the rest.
const AT_ONCE = 2;
const RETRY_SECONDS = [1, 2, 5, 15];
const ROLL_CALL_SECONDS = 2;
const held = createStore("unbundle", "uploads");
const otherTabs = new BroadcastChannel(ITEM);
// What cannot be stored with the list: each upload's `file`, and its `stop` while it is being sent.
const live = new Map();

const stored = JSON.parse(sessionStorage.getItem(ITEM));
export const uploads = stored?.uploads ?? [];
export const options = stored?.options ?? { blank_pages: "keep", separators: "keep" };

export const isUnderWay = (entry) => entry.state === "waiting" || entry.state === "sending";

export const canBeSent = (entry) => live.has(entry.id);

let onArrival;

function update(entry, changes) {
  Object.assign(entry, changes);
  sessionStorage.setItem(ITEM, JSON.stringify({ uploads, options }));
  redraw();
}

export const setOption = (name, value) => update(options, { [name]: value });

export function add(files) {
  for (const file of files) {
    const id = randomId();
    uploads.push({ id, name: file.name, state: "waiting", share: 0 });
    live.set(id, { file });
    // If the browser has no room for it, it is sent all the same, and only a reload would ask for it again.
    set(id, file, held).catch(() => {});
  }
  update({}, {});
  sendMore();
}

export function retry(entry) {
  update(entry, { state: "waiting", error: null, share: 0 });
  sendMore();
}

export function cancel(entry) {
  live.get(entry.id)?.stop?.abort();
  const error =
    entry.share === 1
      ? "You cancelled it, but it may have arrived. Sending it again will not double it."
      : "You cancelled it.";
  update(entry, { state: "unsent", error, isCancelled: true });
  sendMore();
}

export function dismiss(gone) {
  for (const entry of gone) {
    uploads.splice(uploads.indexOf(entry), 1);
    release(entry);
  }
  update({}, {});
}

export const forgetUploads = () => {
  uploads.length = 0;
  return clear(held);
};

function release({ id }) {
  live.delete(id);
  del(id, held).catch(() => {});
}

function sendMore() {
  const free = AT_ONCE - uploads.filter((entry) => entry.state === "sending").length;
  for (const entry of uploads.filter((each) => each.state === "waiting" && canBeSent(each)).slice(0, Math.max(0, free)))
    send(entry);
}

/** A protected file cannot wait as a job, because its password is never stored. It is split while we wait. */
export async function send(entry, password = null) {
  const { signal } = (live.get(entry.id).stop = new AbortController());
  // A second try must ask for just what the first did.
  update(entry, { state: "sending", error: null, isCancelled: false, options: entry.options ?? { ...options } });
  const form = new FormData();
  for (const [name, value] of Object.entries({ ...entry.options, file: live.get(entry.id).file }))
    form.set(name, value);
  if (password) form.set("password", password);
  const onProgress = (share) => Object.assign(entry, { share }) && redraw();
  try {
    const bundle = await (password
      ? upload("split", form, { signal, onProgress })
      : persistently(entry, () => upload("bundles", form, { key: entry.id, signal, onProgress })));
    if (password) passwords.set(bundle.id, password);
    release(entry);
    const { id, status, progress, revision, filename, confirmed, needs_review, password_protected } = bundle;
    update(entry, {
      state: "sent",
      error: null,
      bundle: { id, status, progress, revision, filename, confirmed, needs_review, password_protected },
    });
    onArrival();
  } catch (problem) {
    if (!signal.aborted) fail(entry, problem);
  }
  sendMore();
}

const mayPass = (problem) =>
  problem.code === "unreachable" || [408, 429].includes(problem.status) || problem.status >= 500;

async function persistently(entry, sendOnce) {
  for (let tries = 0; ;) {
    try {
      return await sendOnce();
    } catch (problem) {
      const wait = problem.code === "overloaded" ? 1 : mayPass(problem) && RETRY_SECONDS[tries++];
      if (!wait) throw problem;
      update(entry, { error: `${problem.message} Trying again.` });
      await pause(wait);
    }
  }
}

function fail(entry, problem) {
  const isLocked = ["password_protected", "password_required", "wrong_password"].includes(problem.code);
  const state = isLocked ? "locked" : mayPass(problem) ? "unsent" : "refused";
  if (state === "refused") release(entry);
  update(entry, { state, error: isLocked && problem.code !== "wrong_password" ? null : problem.message });
  announce(`${entry.name}: ${problem.message}`);
}

/** Bring the files that have arrived up to date with their bundles, whoever has changed them. */
export async function follow() {
  const sent = uploads.filter((entry) => entry.state === "sent");
  const found = await summaries(sent.map((entry) => entry.bundle.id));
  for (const entry of sent)
    Object.assign(entry, found.has(entry.bundle.id) ? { bundle: found.get(entry.bundle.id) } : { state: "deleted" });
  if (sent.length) update({}, {});
}

/** The files that were sent before the options were changed, and that can still be split with the new ones. */
export const withOtherOptions = () =>
  uploads.filter(({ state, bundle, options: used }) => {
    const isOpen = state === "sending" || (state === "sent" && !bundle.confirmed && !bundle.error);
    return isOpen && Object.keys(options).some((name) => used[name] !== options[name]);
  });

export async function applyOptions(entry) {
  while (entry.state === "sending" || (entry.state === "sent" && !hasEnded(entry.bundle))) await pause(0.5);
  if (!withOtherOptions().includes(entry)) return;
  await attempt(`options ${entry.id}`, `${entry.name} was not split again.`, async () => {
    const wanted = { ...options };
    if (!(await unlock(entry.bundle))) return;
    await splitAgain(entry.bundle, wanted);
    update(entry, { options: wanted });
    onArrival();
  });
}

/** Go on with this tab's files, and offer those that a closed tab left behind. */
export async function resumeUploads(arrived) {
  onArrival = arrived;
  const claimed = new Set();
  otherTabs.onmessage = ({ data }) =>
    data ? data.forEach((id) => claimed.add(id)) : otherTabs.postMessage(uploads.map(({ id }) => id));
  otherTabs.postMessage(null);
  const earlier = uploads.filter((entry) => !["sent", "deleted", "refused"].includes(entry.state));
  for (const entry of earlier) if (entry.state === "sending") entry.state = "waiting";
  const files = new Map(await entries(held).catch(() => []));
  for (const entry of earlier) {
    if (files.has(entry.id)) live.set(entry.id, { file: files.get(entry.id) });
    else
      update(entry, {
        state: "unsent",
        error: "The page was reloaded before this file was known to have arrived. Look for it below, or add it again.",
      });
  }
  sendMore();
  await pause(ROLL_CALL_SECONDS);
  for (const [id, file] of await entries(held).catch(() => [])) {
    if (!files.has(id) || claimed.has(id) || uploads.some((entry) => entry.id === id)) continue;
    live.set(id, { file });
    uploads.push({
      id,
      name: file.name,
      state: "unsent",
      isCancelled: true,
      error: "Its tab was closed before it had been sent.",
    });
  }
  update({}, {});
}

addEventListener("online", () =>
  uploads.filter((entry) => entry.state === "unsent" && !entry.isCancelled && canBeSent(entry)).forEach(retry),
);
addEventListener("beforeunload", (event) => uploads.some(isUnderWay) && event.preventDefault());
