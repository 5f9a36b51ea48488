// Messages. One stays until it is closed, its cause is mended, or the view is left.

import { Button, classes, html, redraw } from "./ui.js";

const notices = new Map();
let spoken = { count: 0, text: "" };

/** A `topic` has one notice at a time, and none if `text` is null. */
export function notify(topic, text, tone = "") {
  if (!text && !notices.has(topic)) return;
  if (text) notices.set(topic, { text, tone });
  else notices.delete(topic);
  redraw();
}

export const clearNotices = () => notices.clear();

/** Do `action`. If it fails, say so after `lead`. */
export async function attempt(topic, lead, action) {
  notify(topic, null);
  try {
    return await action();
  } catch (problem) {
    if (problem.code !== "cancelled") notify(topic, `${lead} ${problem.message}`, "bad");
  }
}

/** Tell a screen reader what the eye can see. */
export function announce(text) {
  spoken = { count: spoken.count + 1, text };
  redraw();
}

export const Spoken = () => html`<div class="unseen" role="status"><p key=${spoken.count}>${spoken.text}</p></div>`;

export const Notice = ({ tone, text, children }) =>
  html`<div class=${classes("notice", tone)}><p role="alert">${text}</p>${children}</div>`;

export const Notices = () =>
  [...notices].map(
    ([topic, notice]) => html`<${Notice} key=${topic} ...${notice}>
      <${Button} class="quiet" icon="close" label="Close this message" onPress=${() => notify(topic, null)} />
    <//>`,
  );
