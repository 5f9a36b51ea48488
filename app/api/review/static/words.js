// Numbers, times, states and failures, as a clerk would say them.

const TIME = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
const TELL = "Tell whoever runs Unbundle.";
const PIECES = "Scan or save it in smaller pieces.";
// The service's own words for these name its routes, fields and settings.
const FAILURES = {
  not_found: "It has been deleted, or its time is up.",
  password_protected: "This file needs its password.",
  wrong_password: "That password does not open this file.",
  upload_too_large: `The file is too large. ${PIECES}`,
  too_many_pages: `The file has too many pages. ${PIECES}`,
  nothing_left: "No page would be left, because all are left out.",
  time_limit: `The file takes too long. ${PIECES}`,
  memory_limit: `The file needs too much memory. ${PIECES}`,
  key_not_found: "No page has a value with that label.",
  contradictory_constraints: "These choices do not fit this bundle, or one another. Leave one of them out.",
  overloaded: "The service is busy. Try again in a moment.",
  disk_full: `The service’s disk is full. ${TELL}`,
};

export function failureText({ code, detail }, status = 0) {
  if (FAILURES[code]) return FAILURES[code];
  if (!detail || status >= 500) return `The service has a fault (${code ?? status}). ${TELL}`;
  return detail.replaceAll("`", "");
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const percent = (share) =>
  share > 0.99 ? "over 99%" : share < 0.01 ? "under 1%" : `${Math.round(share * 100)}%`;

export const when = (time) => TIME.format(new Date(time));

export const kindName = (kind) => kind && kind[0].toUpperCase() + kind.slice(1).replaceAll("_", " ");

/** Without capitals and accents, as the service searches. */
export const folded = (text) => text.normalize("NFKD").toLowerCase().replaceAll("_", " ").replace(/\p{M}/gu, "");

/** Page indices as people number them: "1–3, 7". */
export function pageList(pages) {
  const runs = [];
  for (const page of pages) {
    if (runs.at(-1)?.[1] === page) runs.at(-1)[1] = page + 1;
    else runs.push([page + 1, page + 1]);
  }
  return runs.map(([first, last]) => (first === last ? first : `${first}–${last}`)).join(", ");
}

export const hasEnded = (bundle) => bundle.status === "done" || bundle.status === "failed";

/** The words and the tone of a bundle's pill. */
export function statusOf(bundle) {
  const { pages_done: done, pages } = bundle.progress;
  if (bundle.status === "queued") return ["Waiting", ""];
  if (bundle.status === "running") return [done < pages ? `Reading ${done} of ${pages}` : "Splitting", ""];
  if (bundle.status === "failed") return ["Failed", "bad"];
  if (bundle.confirmed) return ["Confirmed", "good"];
  return bundle.needs_review ? ["Needs review", "unsure"] : ["Ready", "good"];
}
