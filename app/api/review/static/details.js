// The chosen page's document: what it is, and what its file is called.

import { setFields } from "./edits.js";
import { FIELDS } from "./facts.js";
import { Button, Icon, focusOn, html } from "./ui.js";
import { FIELD_NAMES, whyNoDocument } from "./wording.js";
import { kindName, pageList, percent } from "./words.js";

// A value that was found with less confidence than this shows it.
const SURE = 0.9;
const TAUGHT = ["kind", "issuer", "date", "reference", "title"];
const INPUTS = { kind: { list: "kinds", maxlength: 40 }, date: { type: "date", max: "9999-12-31" } };

export function Details({ desk }) {
  const { plan, bundle } = desk;
  const document = plan.documentOf(desk.position);
  if (!document.number)
    return html`<section id="details" aria-label="Document"><p class="muted">${whyNoDocument(document)}</p></section>`;
  const names = bundle.password_protected ? ["filename"] : FIELDS;
  const unchecked = TAUGHT.filter((name) => plan.get(name, document.start) === undefined && plan.field(name, document));
  const approve = () =>
    setFields(desk, document, Object.fromEntries(unchecked.map((name) => [name, plan.field(name, document)])));
  return html`<section id="details" aria-labelledby="details-title"
    onKeyDown=${({ key }) => key === "Escape" && focusOn("grid")}>
    <header>
      <h2 id="details-title">Document ${document.number}</h2>
      <p class="muted">${document.pages.length > 1 ? "Pages" : "Page"} ${pageList(document.pages)}</p>
    </header>
    ${bundle.password_protected &&
      html`<p class="muted">Nothing from inside a protected file is stored, so it has only a name.</p>`}
    <div class="fields">${names.map((name) => html`<${Field} desk=${desk} document=${document} name=${name} />`)}</div>
    <datalist id="kinds">${desk.kinds.map((kind) => html`<option value=${kindName(kind)} />`)}</datalist>
    <footer>
      ${
        !bundle.password_protected &&
        html`<${Button} icon="check" off=${!unchecked.length} onPress=${approve}
        title="Details that you type or approve are learned at the next retraining">These are right<//>`
      }
      <${Button} class="quiet" icon="download"
        onPress=${() => desk.download(document)}>Download document ${document.number}<//>
    </footer>
  </section>`;
}

function Field({ desk, document, name }) {
  const { plan } = desk;
  const [found, given, value] = [
    plan.found.get(document.start),
    plan.get(name, document.start),
    plan.field(name, document),
  ];
  const confidence = found?.field_confidence?.[name];
  const placeholder =
    name === "filename"
      ? "Named when you confirm"
      : given !== undefined
        ? "None"
        : found
          ? "Not found"
          : "Read when you confirm";
  const typed = ({ target }) => setFields(desk, document, { [name]: target.value }, true);
  return html`<label>
    <span>
      ${FIELD_NAMES[name]}
      ${given !== undefined && html`<small class="good" title="Set by a person"><${Icon} name="check" /></small>`}
      ${given === undefined && confidence < SURE && html`<small class="unsure">${percent(confidence)} sure</small>`}
    </span>
    <input id="field-${name}" aria-label=${FIELD_NAMES[name]} dir="auto" maxlength="200"
      autocomplete="off" ...${INPUTS[name]}
      placeholder=${placeholder} readonly=${Boolean(desk.busy)} value=${name === "kind" ? kindName(value) : value}
        onInput=${typed} />
  </label>`;
}
