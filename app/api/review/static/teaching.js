// For whoever has the admin key: the examples, retraining on them, and the versions of the model.

import { download, get, post, remove } from "./api.js";
import { ask } from "./dialogs.js";
import { Frame, Pager } from "./frame.js";
import { attempt } from "./notices.js";
import { Polling } from "./polling.js";
import { Button, Pill, html } from "./ui.js";
import { counted, hasEnded, when } from "./words.js";

const PAGE = 20;
const RETRAININGS = 5;

export class Teaching {
  offset = 0;
  #polling = new Polling(
    () => this.#load(),
    (shown) => (shown?.jobs.some((job) => !hasEnded(job)) ? 1 : 5),
  );

  constructor() {
    this.turnTo(0);
  }

  close() {
    this.#polling.close();
  }

  get shown() {
    return this.#polling.value;
  }

  turnTo(offset) {
    this.offset = offset;
    return this.#polling.refresh();
  }

  /** Do `action`, say `failed` if it fails, and show what has come of it. */
  async act(failed, action) {
    await attempt("teaching", failed, action);
    await this.#polling.refresh();
  }

  async #load() {
    const examples = await get("admin/examples", { limit: PAGE, offset: this.offset });
    if (this.offset && !examples.items.length) {
      this.offset -= PAGE;
      return this.#load();
    }
    const [jobs, models] = await Promise.all([get("admin/retrain", { limit: RETRAININGS }), get("admin/models")]);
    return { examples, jobs: jobs.items, models: models.items };
  }
}

export function TeachingView({ teaching }) {
  return html`<${Frame} title="Teaching">
    <p class="muted">Each confirmed bundle is an example. A retrained model is used only if it does better.</p>
    ${teaching.shown &&
      html`<${Retrainings} teaching=${teaching} /><${Versions} teaching=${teaching} /><${Examples}
      teaching=${teaching} />`}
  <//>`;
}

const Section = ({ title, tools, children }) =>
  html`<section class="part" aria-label=${title}><div
    class="heading"><h2>${title}</h2>${tools}</div>${children}</section>`;

function Retrainings({ teaching }) {
  const { jobs } = teaching.shown;
  const start = () => teaching.act("No retraining was started.", () => post("admin/retrain"));
  const tools = html`<${Button} class="primary" off=${!jobs.every(hasEnded)} onPress=${start}>Retrain now<//>`;
  return html`<${Section} title="Retraining" tools=${tools}>
    ${
      jobs.length
        ? jobs.map((job) => html`<${Retraining} key=${job.id} job=${job} teaching=${teaching} />`)
        : html`<p class="card empty muted">The model has not been retrained yet.</p>`
    }
  <//>`;
}

function Retraining({ job, teaching }) {
  const states = {
    queued: ["Waiting"],
    running: ["Training"],
    failed: [job.error?.code === "cancelled" ? "Stopped" : "Failed", "bad"],
  };
  const [state, tone] =
    states[job.status] ?? (job.promoted ? ["Better, and put to use", "good"] : ["Not put to use", "unsure"]);
  const stop = () => teaching.act("The retraining was not stopped.", () => post(`admin/retrain/${job.id}/cancel`));
  const rows = comparisons(job);
  return html`<article class="card run">
    <div class="heading">
      <h3>${when(job.created_at)}${job.example_count !== null && ` · ${counted(job.example_count, "example")}`}</h3>
      ${!hasEnded(job) &&
        html`<progress aria-label="Progress" value=${job.progress}></progress><${Button} onPress=${stop}>Stop<//>`}
      <${Pill} tone=${tone}>${state}<//>
    </div>
    ${(job.error || job.reason) && html`<p class="muted">${job.error?.detail ?? job.reason}</p>`}
    ${
      rows.length > 0 &&
      html`<table>
      <thead><tr>
        <th scope="col">Errors</th>
        ${["Out of", "Before", "After"].map((name) => html`<th scope="col" class="number">${name}</th>`)}
      </tr></thead>
      <tbody>${rows.map(
        ([name, ...counts]) => html`<tr>
        <th scope="row">${name}</th>
        ${counts.map((count) => html`<td class="number">${count.toLocaleString("en")}</td>`)}
      </tr>`,
      )}</tbody>
    </table>`
    }
  </article>`;
}

/** For each check: its name, how much it judged, and the errors before and after. */
function comparisons({ examples, fields, general }) {
  const ofCuts = (name, { before, after }) => [name, after.boundaries, before.errors, after.errors];
  return [
    examples && ofCuts("Cuts, in your examples that it did not train on", examples),
    fields && ["Details that you typed or approved", fields.values, fields.errors_before, fields.errors_after],
    general && ofCuts("Cuts, in other paper that it must not forget", general),
  ].filter(Boolean);
}

function Versions({ teaching }) {
  const use = async ({ version }) => {
    if (
      !(await ask(
        "Use this version?",
        "It will split every bundle from the next one on. You can change back at any time.",
        "Use it",
      ))
    )
      return;
    await teaching.act("The version was not changed.", () =>
      post(`admin/models/${encodeURIComponent(version)}/activate`),
    );
  };
  const state = (model) => {
    if (model.active) return html`<${Pill} tone="good">In use<//>`;
    if (!model.usable) return html`<${Pill}>Made by another release<//>`;
    return html`<${Button} aria-label="Use version ${model.version}" onPress=${() => use(model)}>Use this version<//>`;
  };
  return html`<${Section} title="Versions">
    <ul class="card">${teaching.shown.models.map(
      (model) => html`<li key=${model.version}>
      <span class="name">${model.base ? "Before any retraining" : `Retrained ${when(model.created_at)}`} <span
        class="muted">${model.version}</span></span>
      ${state(model)}
    </li>`,
    )}</ul>
  <//>`;
}

function Examples({ teaching }) {
  const { examples } = teaching.shown;
  const all = () => teaching.act("Nothing was downloaded.", () => download("admin/examples/archive", "examples.zip"));
  const tools = html`<${Button} icon="download" off=${!examples.total} onPress=${all}>Download all<//>`;
  return html`<${Section} title="Examples (${examples.total})" tools=${tools}>
    ${
      examples.total
        ? html`<ul class="card">${examples.items.map((example) =>
          html`<${Example} key=${example.id} example=${example} teaching=${teaching} />`)}</ul>`
        : html`<p class="card empty muted">No examples yet. Confirm a bundle to add one.</p>`
    }
    <${Pager} list=${examples} offset=${teaching.offset} size=${PAGE} onTurn=${(offset) => teaching.turnTo(offset)} />
  <//>`;
}

function Example({ example, teaching }) {
  const { id, filename, fields } = example;
  const keep = () => teaching.act(`${filename} was not kept.`, () => post(`admin/examples/${id}/keep`));
  const erase = async () => {
    if (!(await ask("Delete this example?", `No later retraining will learn from ${filename}.`, "Delete"))) return;
    await teaching.act(`${filename} was not deleted.`, () => remove(`admin/examples/${id}`));
  };
  const described = fields?.filter((values) => Object.keys(values).length).length;
  const facts = [
    counted(example.pages, "page"),
    counted(example.ranges.length, "document"),
    described && `${described} with details`,
    when(example.labelled_at),
  ];
  return html`<li>
    <span class="name"><bdi>${filename}</bdi><br /><span
      class="muted">${facts.filter(Boolean).join(" · ")}</span></span>
    ${
      example.kept
        ? html`<${Pill}>Kept<//>`
        : html`<span class="muted">Goes ${when(example.expires_at)}</span><${Button} aria-label="Keep ${filename}"
          onPress=${keep}>Keep<//>`
    }
    <${Button} class="quiet" icon="erase" label="Delete ${filename}" onPress=${erase} />
  </li>`;
}
