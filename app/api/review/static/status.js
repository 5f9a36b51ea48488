// A bundle's status in words.

/** The words and the tone of a bundle's pill. */
export function statusOf(bundle) {
  const { pages_done: done, pages } = bundle.progress;
  if (bundle.status === "queued") return ["Waiting", ""];
  if (bundle.status === "running") return [done < pages ? `Reading ${done} of ${pages}` : "Splitting", ""];
  if (bundle.status === "failed") return ["Failed", "bad"];
  if (bundle.confirmed) return ["Confirmed", "good"];
  return bundle.needs_review ? ["Needs review", "unsure"] : ["Ready", "good"];
}

export function linkWhenDone(link, bundle) {
  if (bundle.status === "done") link.href = `#/bundles/${bundle.id}`;
}
