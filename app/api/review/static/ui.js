// What every view is made of. State is plain objects: change them, then call `redraw`.

import htm from "./vendor/htm.js";
import { h, render } from "./vendor/preact.js";

export { Component } from "./vendor/preact.js";
export const html = htm.bind(h);

let Root;
let pending = null;

export function mount(view) {
  Root = view;
  redraw();
}

/** Draw the page, once however often this is called in one go. The promise is kept when it is drawn. */
export function redraw() {
  pending ??= Promise.resolve().then(() => {
    pending = null;
    render(h(Root), document.getElementById("page"));
  });
  return pending;
}

export const focusOn = (id) => redraw().then(() => document.getElementById(id)?.focus({ preventScroll: true }));

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

export const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export const classes = (...names) => names.filter(Boolean).join(" ");

/** A form's `onSubmit`, which gives `action` the values by name. */
export const submitting = (action) => (event) => {
  event.preventDefault();
  action(Object.fromEntries(new FormData(event.target)));
};

export const Icon = ({ name }) => html`<svg aria-hidden="true"><use href="#i-${name}" /></svg>`;

export const Pill = ({ tone, children, ...rest }) =>
  html`<span class=${classes("pill", tone)} ...${rest}>${children}</span>`;

/** With a `label`, it shows only its icon. Unlike `disabled`, `off` lets it keep the focus. */
export function Button({ icon, label, hint, off = false, onPress, class: look, children, ...rest }) {
  return html`<button type="button" class=${classes(look, label && "icon")} aria-label=${label} title=${label ?? ""}
    aria-disabled=${off} onClick=${(event) => off || onPress(event)} ...${rest}>
    ${icon && html`<${Icon} name=${icon} />`}${children}${hint && html`<kbd aria-hidden="true">${hint}</kbd>`}
  </button>`;
}
