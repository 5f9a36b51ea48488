// What can be done with a whole bundle, from a list or from the editor.

import { Problem, download, getPreview, passwords, remove } from "./api.js";
import { ask, askSecret } from "./dialogs.js";
import { dropEveryDraft } from "./drafts.js";
import { announce, attempt } from "./notices.js";

/** Fetch `path` of the bundle as it is on screen. `onStale` is called if someone has changed it since. */
export function downloadFrom(bundle, path, filename, onStale) {
  return attempt("download", "Nothing was downloaded.", async () => {
    try {
      await download(`bundles/${bundle.id}/${path}?revision=${bundle.revision}`, filename);
    } catch (problem) {
      if (problem.code !== "stale_revision") throw problem;
      await onStale();
      throw new Problem(problem.code, `Someone else has changed ${bundle.filename}. Look at it, then download it.`);
    }
  });
}

export const downloadArchive = (bundle, onStale) =>
  downloadFrom(bundle, "archive", `${bundle.filename.replace(/\.(pdf|tiff?|jpe?g|png|eml)$/i, "")}.zip`, onStale);

/** True once it is gone. */
export async function erase(bundle) {
  if (!(await ask("Delete this bundle?", `${bundle.filename} and its documents will be erased.`, "Delete")))
    return false;
  return attempt(`delete ${bundle.id}`, `${bundle.filename} was not deleted.`, async () => {
    await remove(`bundles/${bundle.id}`).catch((problem) => problem.code === "not_found" || Promise.reject(problem));
    dropEveryDraft(bundle.id);
    announce(`Deleted ${bundle.filename}.`);
    return true;
  });
}

export const isLocked = (bundle) => bundle.password_protected && !passwords.has(bundle.id);

/** Ask for a protected file's password until it is right. False if the person gives up. */
export async function unlock(bundle) {
  const text = `${bundle.filename} is protected. Its password is used in this tab only, and is never stored.`;
  for (let error = null; isLocked(bundle);) {
    const password = await askSecret({ title: "This file needs its password", text, label: "Password", error });
    if (password === null) return false;
    passwords.set(bundle.id, password);
    await getPreview(bundle, 0, 32, 0).catch((problem) => {
      passwords.delete(bundle.id);
      if (problem.code !== "wrong_password") throw problem;
      error = problem.message;
    });
  }
  return true;
}
