// Calls to the service. Addresses are relative, so the page also works under a proxy's prefix.

import { byId, shown } from "./dom.js";

const KEY = "unbundle.key";
let asking = null;

export class Problem extends Error {
  constructor(code, detail) {
    super(detail);
    this.code = code;
  }
}

const unreachable = () => new Problem("unreachable", "The service does not answer. Check the connection.");

export const hasKey = () => sessionStorage.getItem(KEY) !== null;

export function forgetKey() {
  sessionStorage.removeItem(KEY);
  location.reload();
}

function askForKey() {
  asking ??= (async () => {
    byId("key-error").hidden = !hasKey();
    await shown(byId("key-dialog"));
    // A header holds bytes, and the service reads them as UTF-8.
    sessionStorage.setItem(KEY, String.fromCharCode(...new TextEncoder().encode(byId("key").value.trim())));
    byId("key").value = "";
    asking = null;
  })();
  return asking;
}

/** Call `send(headers)` for a response, and again with a new key for as long as the key is refused. */
async function authorised(send) {
  for (;;) {
    const key = sessionStorage.getItem(KEY);
    const response = await send(key ? { Authorization: `Bearer ${key}` } : {});
    if (response.ok) return response;
    if (response.status !== 401) {
      // A proxy's own errors are not JSON.
      const problem = await response.json().catch(() => ({}));
      throw new Problem(problem.code, problem.detail ?? `The service answered with status ${response.status}.`);
    }
    if (key === sessionStorage.getItem(KEY)) await askForKey();
  }
}

function request(path, options = {}) {
  return authorised((headers) =>
    fetch(path, { ...options, headers: { ...headers, ...options.headers } }).catch(() => Promise.reject(unreachable())),
  );
}

const json = async (path, options) => (await request(path, options)).json();

export const REVIEW_QUEUE = { status: "done", needs_review: true, order: "least_sure" };

export const hasEnded = (bundle) => bundle.status === "done" || bundle.status === "failed";

export const listBundles = (query) => json(`bundles?${new URLSearchParams(query)}`, { cache: "no-store" });

export const getBundle = (id) => json(`bundles/${id}`);

export const deleteBundle = (id) => request(`bundles/${id}`, { method: "DELETE" });

export const getPreview = async (id, page, width) =>
  (await request(`bundles/${id}/pages/${page}/preview?width=${width}`)).blob();

export function putRanges(bundle, ranges) {
  const headers = { "Content-Type": "application/json", "If-Match": `"${bundle.revision}"` };
  return json(`bundles/${bundle.id}/ranges`, { method: "PUT", headers, body: JSON.stringify({ ranges }) });
}

/** A plain link could not send the key. */
export async function download(path, filename) {
  const href = URL.createObjectURL(await (await request(path)).blob());
  Object.assign(document.createElement("a"), { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** `fetch` does not report an upload's progress. */
export async function submitBundle(form, onProgress) {
  const send = (headers) =>
    new Promise((resolve, reject) => {
      const call = new XMLHttpRequest();
      call.open("POST", "bundles");
      for (const [name, value] of Object.entries(headers)) call.setRequestHeader(name, value);
      call.upload.onprogress = (event) => onProgress(event.loaded / event.total);
      call.onload = () => resolve(new Response(call.response, { status: call.status }));
      call.onerror = () =>
        reject(new Problem("unreachable", "The upload broke off. Check the connection, and that this is a file."));
      call.send(form);
    });
  return (await authorised(send)).json();
}
