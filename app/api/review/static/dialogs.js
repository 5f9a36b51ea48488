// Questions that need an answer before anything else.

import { Button, Component, html, randomId, redraw, submitting } from "./ui.js";

const open = new Set();

export class Modal extends Component {
  #element = (element) => (this.dialog = element ?? this.dialog);

  componentDidMount() {
    this.dialog.showModal();
  }

  componentWillUnmount() {
    this.isGone = true;
    // Closing it gives the focus back.
    this.dialog.close();
  }

  render({ children, onClose, ...rest }) {
    return html`<dialog ref=${this.#element} onClose=${() => this.isGone || onClose()} ...${rest}>${children}</dialog>`;
  }
}

export const hasDialog = () => open.size > 0;

/** Show `body(answer)` in a form. Gives its values if it is sent, what `answer` is given, or else null. */
export function showDialog({ title, yes, no = "Cancel", body, ...rest }) {
  return new Promise((resolve) => {
    const answer = (value) => {
      if (open.delete(dialog)) redraw().then(() => resolve(value));
    };
    const dialog = { id: randomId(), title, yes, no, body, answer, rest };
    open.add(dialog);
    redraw();
  });
}

export function closeDialogs() {
  for (const dialog of open) if (dialog.no) dialog.answer(null);
}

export async function ask(title, text, yes) {
  return Boolean(await showDialog({ title, yes, role: "alertdialog", body: () => html`<p class="muted">${text}</p>` }));
}

/** With `required`, the question cannot be closed. */
export async function askSecret({ title, text, label, error, required = false }) {
  const body = () => html`<p class="muted">${text}</p>
    <label>${label}<input name="secret" type="password" autocomplete="off" required /></label>
    ${error && html`<p class="error" role="alert">${error}</p>`}`;
  const closing = required ? { no: null, closedby: "none" } : {};
  return (await showDialog({ title, yes: "Continue", body, ...closing }))?.secret ?? null;
}

export const Dialogs = () =>
  [...open].map(
    ({
      id,
      title,
      yes,
      no,
      body,
      answer,
      rest,
    }) => html`<${Modal} key=${id} aria-label=${title} onClose=${() => answer(null)} ...${rest}>
      <form onSubmit=${submitting(answer)}>
        <h2>${title}</h2>
        ${body(answer)}
        <div class="buttons">
          ${no && html`<${Button} onPress=${() => answer(null)}>${no}<//>`}
          ${yes && html`<button class="primary">${yes}</button>`}
        </div>
      </form>
    <//>`,
  );
