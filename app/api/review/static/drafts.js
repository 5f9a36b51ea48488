// Unconfirmed work survives a reload or a closed tab. A draft holds page numbers and nothing from the pages.

const PREFIX = "unbundle.draft.1.";

export function saveDraft({ bundle, decisions, ranges, doubts }) {
  if (!decisions.length) return dropDraft(bundle.id);
  const disputed = [...doubts.keys()].filter((position) => doubts.get(position) === "disputed");
  const draft = { revision: bundle.revision, expires: bundle.expires_at, decisions, disputed, ranges };
  localStorage.setItem(PREFIX + bundle.id, JSON.stringify(draft));
}

export const loadDraft = (id) => JSON.parse(localStorage.getItem(PREFIX + id));

export const dropDraft = (id) => localStorage.removeItem(PREFIX + id);

export function dropExpiredDrafts() {
  const ids = Object.keys(localStorage).flatMap((key) => (key.startsWith(PREFIX) ? [key.slice(PREFIX.length)] : []));
  for (const id of ids) if (new Date(loadDraft(id).expires) < new Date()) dropDraft(id);
}
