// The lists of bundles.

import { DropBox, JustAdded } from "./adding.js";
import { REVIEW_QUEUE, get } from "./api.js";
import { downloadArchive, erase } from "./bundles.js";
import { Frame, Pager } from "./frame.js";
import { Polling } from "./polling.js";
import { Button, Icon, Pill, focusOn, html, redraw } from "./ui.js";
import { follow, isUnderWay, uploads } from "./uploads.js";
import { counted, failureText, percent, statusOf, when } from "./words.js";

const PAGE = 50;
const SOON_HOURS = 24;
const TYPING_SECONDS = 0.25;
// By their names in the address. `count` is each one's name among the service's counts.
export const LISTS = {
  "": { name: "Needs review", count: "needs_review", query: REVIEW_QUEUE, empty: "Nothing needs review." },
  confirmed: {
    name: "Confirmed",
    count: "confirmed",
    query: { confirmed: true },
    empty: "Nothing has been confirmed yet.",
  },
  failed: { name: "Failed", count: "failed", query: { status: "failed" }, empty: "Nothing has failed." },
  all: { name: "All bundles", count: "all", query: {}, empty: "No bundles yet. Drop a file above to split it." },
};

const searching = (sought) => (sought ? `?${new URLSearchParams({ q: sought })}` : "");

export class Queue {
  offset = 0;
  #typing;
  #polling = new Polling(
    () => this.#load(),
    (shown) => (shown?.counts.unfinished ? 1 : 3),
  );

  constructor(tab, sought) {
    Object.assign(this, { tab, sought });
    this.refresh();
  }

  refresh = () => this.#polling.refresh();

  close() {
    this.#polling.close();
  }

  get shown() {
    return this.#polling.value;
  }

  get address() {
    return `#/${this.tab}${searching(this.sought)}`;
  }

  show(tab, sought, offset = 0) {
    Object.assign(this, { tab, sought, offset });
    this.refresh();
  }

  search(sought) {
    Object.assign(this, { sought, offset: 0 });
    history.replaceState(null, "", this.address);
    clearTimeout(this.#typing);
    this.#typing = setTimeout(this.refresh, TYPING_SECONDS * 1000);
    redraw();
  }

  async #load() {
    const { tab, sought: q, offset } = this;
    const [list, counts] = await Promise.all([
      get("bundles", { ...LISTS[tab].query, q, limit: PAGE, offset }),
      get("counts", { q }),
      follow(),
    ]);
    if (!offset || list.items.length) return { list, counts, tab, sought: q };
    this.offset = Math.max(0, offset - PAGE);
    return this.#load();
  }
}

export function QueueView({ queue }) {
  const { shown, sought } = queue;
  const isShown = (tab) => tab !== "failed" || tab === queue.tab || shown?.counts.failed > 0;
  const link = ([
    tab,
    { name, count },
  ]) => html`<a href="#/${tab}${searching(sought)}" aria-current=${tab === queue.tab && "page"}>
    ${name} <span class="count">${shown?.counts[count] ?? "…"}</span>
  </a>`;
  return html`<${Frame} title="Bundles">
    <${DropBox} />
    <${JustAdded} />
    <div class="heading">
      <nav class="tabs" aria-label="Lists">${Object.entries(LISTS)
        .filter(([tab]) => isShown(tab))
        .map(link)}</nav>
      <input id="search" type="search" aria-label="Search" placeholder="Search names and details" maxlength="200"
        value=${sought} onInput=${({ target }) => queue.search(target.value)} />
    </div>
    ${
      shown &&
      html`<div class="card">${shown.list.total ? html`<${Table} queue=${queue} />` : html`<p
        class="empty muted">${whyEmpty(shown)}</p>`}</div>
      <${Pager} list=${shown.list} offset=${queue.offset} size=${PAGE}
        onTurn=${(offset) => queue.show(queue.tab, sought, offset)} />`
    }
  <//>`;
}

function whyEmpty({ counts, tab, sought }) {
  const coming = counts.unfinished + uploads.filter(isUnderWay).length;
  if (sought.trim())
    return counts.all ? `Nothing here matches, but “All bundles” has ${counts.all}.` : "No bundle matches.";
  return coming ? `Nothing here yet, with ${counted(coming, "file")} still under way.` : LISTS[tab].empty;
}

function Table({ queue }) {
  return html`<table aria-labelledby="title">
    <thead><tr>
      <th scope="col">File</th>
      <th scope="col" class="number wide-only">Pages</th>
      <th scope="col" class="wide-only">Confidence</th>
      <th scope="col">Status</th>
      <th scope="col" class="wide-only">Added</th>
      <th scope="col" class="wide-only">Kept until</th>
      <th scope="col"><span class="unseen">Actions</span></th>
    </tr></thead>
    <tbody>${queue.shown.list.items.map((bundle) =>
      html`<${Row} key=${bundle.id} bundle=${bundle} queue=${queue} />`)}</tbody>
  </table>`;
}

function Row({ bundle, queue }) {
  const { id, filename, confidence, expires_at: end } = bundle;
  const [status, tone] = statusOf(bundle);
  const isDone = bundle.status === "done";
  const endsSoon = bundle.needs_review && end && new Date(end) - Date.now() < SOON_HOURS * 3_600_000;
  const remove = async () => {
    if (await erase(bundle)) await Promise.all([focusOn("title"), queue.refresh()]);
  };
  return html`<tr>
    <th scope="row">
      <a class="name" dir="auto" href=${isDone && `#/bundles/${id}${searching(queue.shown.sought)}`}>${filename}</a>
      ${bundle.password_protected &&
        html`<span class="aside" role="img" aria-label="Protected" title="Protected"><${Icon} name="lock" /></span>`}
      ${bundle.error && html`<p class="error">${failureText(bundle.error)}</p>`}
    </th>
    <td class="number wide-only">${bundle.pages.toLocaleString("en")}</td>
    <td class="wide-only">${
      confidence !== null &&
      !bundle.confirmed &&
      html`
      <span class="gauge" aria-hidden="true"><span
        style=${{ width: `${confidence * 100}%` }}></span></span>${percent(confidence)}`
    }</td>
    <td><${Pill} tone=${tone}>${status}<//></td>
    <td class="wide-only muted">${when(bundle.created_at)}</td>
    <td class="wide-only ${endsSoon ? "error" : "muted"}">${end && when(end)}</td>
    <td>
      <${Button} class="quiet" icon="download" label="Download ${filename}" off=${!isDone}
        onPress=${() => downloadArchive(bundle, queue.refresh)} />
      <${Button} class="quiet" icon="erase" label="Delete ${filename}" onPress=${remove} />
    </td>
  </tr>`;
}
