// Calls to the service. Addresses are relative, so the page also works under a proxy's prefix.

import { askSecret } from "./dialogs.js";
import { failureText } from "./words.js";

// A call that only reads has hung if it takes this long.
const PATIENCE_SECONDS = 60;
const STALL_SECONDS = 30;
const KEYS = {
  api: { item: "unbundle.key", title: "This service needs a key", label: "API key", required: true },
  admin: { item: "unbundle.admin-key", title: "Teaching needs the admin key", label: "Admin key" },
};
const asking = new Map();

/** Protected files' passwords, by bundle. They are in this tab's memory and nowhere else. */
export const passwords = new Map();

export class Problem extends Error {
  constructor(code, text, status = 0) {
    super(text);
    Object.assign(this, { code, status });
  }
}

export const cancelled = () => new Problem("cancelled", "");

const unreachable = () => new Problem("unreachable", "The service does not answer. Check the connection.");

export const hasKey = () => Object.values(KEYS).some(({ item }) => sessionStorage.getItem(item) !== null);

async function askForKey(kind) {
  const error = sessionStorage.getItem(kind.item) !== null && "That key is wrong.";
  const text = "Ask whoever runs Unbundle for it. It is kept until you close this tab.";
  const key = await askSecret({ ...kind, text, error }).finally(() => asking.delete(kind));
  if (key === null && kind.required) return;
  if (key === null) throw cancelled();
  // A header holds bytes, and the service reads them as UTF-8.
  sessionStorage.setItem(kind.item, String.fromCharCode(...new TextEncoder().encode(key.trim())));
}

/** Call `send(headers)` for a response, and again with a new key for as long as the key is refused. */
async function authorised(path, send) {
  const kind = path.startsWith("admin/") ? KEYS.admin : KEYS.api;
  const keyNow = () => sessionStorage.getItem(kind.item) ?? sessionStorage.getItem(KEYS.api.item);
  for (;;) {
    const key = keyNow();
    const response = await send(key ? { Authorization: `Bearer ${key}` } : {});
    if (response.ok) return response;
    // A proxy's own errors are not JSON.
    const problem = await response.json().catch(() => ({}));
    if (response.status !== 401 && problem.code !== "admin_key_required") {
      throw new Problem(problem.code, failureText(problem, response.status), response.status);
    }
    if (key !== keyNow()) continue;
    if (!asking.has(kind)) asking.set(kind, askForKey(kind));
    await asking.get(kind);
  }
}

/** Call the service, and read its answer `as` json, text or blob. `bundle` lends its password to the call. */
async function call(method, path, { as = "json", body, bundle, patient = method !== "GET" } = {}) {
  const own = {};
  if (body) own["Content-Type"] = "application/json";
  if (body && bundle) own["If-Match"] = `"${bundle.revision}"`;
  if (passwords.has(bundle?.id)) own["Bundle-Password"] = encodeURIComponent(passwords.get(bundle.id));
  const broken = () => Promise.reject(unreachable());
  const response = await authorised(path, (headers) => {
    const signal = patient ? null : AbortSignal.timeout(PATIENCE_SECONDS * 1000);
    const request = { method, headers: { ...headers, ...own }, body: JSON.stringify(body), cache: "no-store", signal };
    return fetch(path, request).catch(broken);
  });
  return response[as]().catch(broken);
}

export const get = (path, query) => call("GET", query ? `${path}?${new URLSearchParams(query)}` : path);

export const post = (path) => call("POST", path);

export const remove = (path) => call("DELETE", path, { as: "text" });

export const REVIEW_QUEUE = { status: "done", needs_review: true, order: "least_sure" };

/** The summaries of those of these bundles that still exist, by id. */
export async function summaries(ids) {
  const found = new Map();
  for (let start = 0; start < ids.length; start += 50) {
    const { items } = await get(
      "bundles",
      ids.slice(start, start + 50).map((id) => ["id", id]),
    );
    for (const item of items) found.set(item.id, item);
  }
  return found;
}

export const getPreview = (bundle, page, width, turn) =>
  call("GET", `bundles/${bundle.id}/pages/${page}/preview?width=${width}&turn=${turn}`, { as: "blob", bundle });

export const putCorrection = (bundle, body) => call("PUT", `bundles/${bundle.id}/ranges`, { body, bundle });

export const splitAgain = (bundle, body) => call("POST", `bundles/${bundle.id}/split`, { body, bundle });

/** A plain link could not send the key. */
export async function download(path, filename) {
  const href = URL.createObjectURL(await call("GET", path, { as: "blob", patient: true }));
  Object.assign(document.createElement("a"), { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Send a form. `fetch` would not report its progress. One that stops moving counts as broken off. */
export async function upload(path, form, { key, signal, onProgress }) {
  const send = (headers) =>
    new Promise((resolve, reject) => {
      if (signal.aborted) return reject(cancelled());
      const request = new XMLHttpRequest();
      let timer;
      const waitFor = (seconds) => {
        clearTimeout(timer);
        if (seconds) timer = setTimeout(() => request.abort(), seconds * 1000);
      };
      request.open("POST", path);
      for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
      if (key) request.setRequestHeader("Idempotency-Key", key);
      request.upload.onprogress = ({ loaded, total }) => {
        // Without a key it could not be sent twice, so its answer gets all the time that it needs.
        waitFor(loaded < total ? STALL_SECONDS : key && PATIENCE_SECONDS);
        onProgress(loaded / total);
      };
      request.onloadend = () => {
        waitFor(null);
        if (request.status) resolve(new Response(request.response, { status: request.status }));
        else reject(signal.aborted ? cancelled() : unreachable());
      };
      signal.addEventListener("abort", () => request.abort());
      waitFor(STALL_SECONDS);
      request.send(form);
    });
  return (await authorised(path, send)).json();
}
