// The place to add files, and what has become of each.

import { Notice } from "./notices.js";
import { Button, Icon, Pill, classes, focusOn, html, redraw, submitting } from "./ui.js";
import {
  add,
  applyOptions,
  canBeSent,
  cancel,
  dismiss,
  isUnderWay,
  options,
  retry,
  send,
  setOption,
  uploads,
  withOtherOptions,
} from "./uploads.js";
import { counted, failureText, hasEnded, statusOf } from "./words.js";

const ACCEPTED = ".pdf,.tif,.tiff,.jpg,.jpeg,.png,.eml";
const OPTIONS = { blank_pages: "blank pages", separators: "separator sheets" };
const STATES = {
  waiting: ["Waiting", ""],
  sending: ["Uploading", ""],
  locked: ["Needs its password", "unsure"],
  unsent: ["Not sent", "bad"],
  refused: ["Refused", "bad"],
  deleted: ["Deleted", ""],
};

let isDragging = false;
let isApplying = false;

const statusOfUpload = (entry) => STATES[entry.state] ?? statusOf(entry.bundle);

const isBusy = (entry) => isUnderWay(entry) || (entry.state === "sent" && !hasEnded(entry.bundle));

const needsCare = (entry) => entry.state === "locked" || statusOfUpload(entry)[1] === "bad";

/** The whole window takes a drop: a file that missed the box would otherwise replace the page. */
export function acceptDrops(onDrop) {
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      if (isDragging !== (type === "dragover")) redraw();
      isDragging = type === "dragover";
      if (type !== "drop") return;
      add([...event.dataTransfer.files]);
      onDrop();
    });
  }
}

export function DropBox() {
  const chosen = ({ target }) => {
    add([...target.files]);
    target.value = "";
  };
  const option = ([name, text]) => html`<label class="switch">
    <input type="checkbox" checked=${options[name] === "drop"}
      onChange=${({ target }) => setOption(name, target.checked ? "drop" : "keep")} />${text}
  </label>`;
  return html`<section id="drop" class=${classes(isDragging && "over")} aria-label="Add bundles">
    <${Icon} name="upload" />
    <div>
      <p><strong>Drop PDFs, scans or mails here</strong></p>
      <p class="options"><span class="muted">Leave out</span>${Object.entries(OPTIONS).map(option)}</p>
    </div>
    <${Button} id="choose" onPress=${() => document.getElementById("files").click()}>Choose files<//>
    <input id="files" type="file" accept=${ACCEPTED} multiple hidden onChange=${chosen} />
  </section>`;
}

export function JustAdded() {
  if (!uploads.length) return null;
  const tally = Map.groupBy(uploads, (entry) => (isBusy(entry) ? "Under way" : statusOfUpload(entry)[0]));
  const finished = uploads.filter((entry) => !isBusy(entry) && !needsCare(entry));
  const clearFinished = () => {
    dismiss(finished);
    focusOn("choose");
  };
  return html`<section id="uploads" aria-labelledby="uploads-title">
    <div class="heading">
      <h2 id="uploads-title">Just added</h2>
      <p id="tally">${[...tally].map(([text, group]) =>
        html`<${Pill} tone=${statusOfUpload(group[0])[1]}>${text}: ${group.length}<//>`)}</p>
      <${Button} class="quiet" off=${!finished.length} onPress=${clearFinished}>Clear finished<//>
    </div>
    <${LateOptions} />
    <ul class="card">
      ${uploads.toSorted((a, b) => needsCare(b) - needsCare(a)).map((entry) =>
        html`<${Upload} key=${entry.id} entry=${entry} />`)}
    </ul>
  </section>`;
}

function LateOptions() {
  const behind = withOtherOptions();
  if (!behind.length) return null;
  const apply = async () => {
    isApplying = true;
    redraw();
    for (const entry of behind) await applyOptions(entry);
    isApplying = false;
    redraw();
  };
  return html`<${Notice}
    text="Your choice of pages to leave out came after ${counted(behind.length, "file")} had been sent.">
    <${Button} off=${isApplying} onPress=${apply}>${isApplying ? "Applying…" : "Apply it now"}<//>
  <//>`;
}

function Upload({ entry }) {
  const { name, state, bundle } = entry;
  const [text, tone] = statusOfUpload(entry);
  const error = state === "sent" ? bundle.error && failureText(bundle.error) : entry.error;
  const share = state === "sent" ? 1 + bundle.progress.pages_done / bundle.progress.pages : entry.share;
  return html`<li>
    <a class="name" dir="auto"
      href=${state === "sent" && bundle.status === "done" && `#/bundles/${bundle.id}`}>${name}</a>
    ${isBusy(entry) && html`<progress aria-label=${name} max="2" value=${share}></progress>`}
    <${Pill} tone=${tone}>${text}<//>
    ${state === "unsent" && canBeSent(entry) &&
      html`<${Button} aria-label="Send ${name} again" onPress=${() => retry(entry)}>Send again<//>`}
    ${
      isUnderWay(entry)
        ? html`<${Button} class="quiet" icon="close" label="Cancel ${name}" onPress=${() => cancel(entry)} />`
        : html`<${Button} class="quiet" icon="close" label="Take ${name} off this list"
          onPress=${() => dismiss([entry])} />`
    }
    ${
      state === "locked" &&
      html`<form onSubmit=${submitting(({ password }) => canBeSent(entry) && send(entry, password))}>
      <input name="password" type="password" aria-label="Password of ${name}" placeholder="Password"
        autocomplete="off" required />
      <button>Open</button>
    </form>`
    }
    ${error && html`<p class="error">${error}</p>`}
  </li>`;
}
