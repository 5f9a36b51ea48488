// Small steps on the document. Text only ever goes in as `textContent`.

export const byId = (id) => document.getElementById(id);

export const fromTemplate = (id) => byId(id).content.firstElementChild.cloneNode(true);

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const percent = (share) => (share > 0.99 ? "over 99%" : share < 0.01 ? "under 1%" : `${Math.round(share * 100)}%`);

/** Show `text` in an element, or hide the element if there is none. */
export function setText(element, text) {
  // Writing the same text again would make a screen reader repeat an alert.
  if (element.textContent !== (text ?? "")) element.textContent = text ?? "";
  element.hidden = !text;
}

export function setPill(element, text, tone = "") {
  setText(element, text);
  element.className = `pill ${tone}`;
}

export function setItems(list, texts) {
  list.replaceChildren(...texts.map((textContent) => Object.assign(document.createElement("li"), { textContent })));
  list.hidden = !texts.length;
}

export function setIcon(holder, name) {
  const icon = holder.querySelector("use");
  if (icon.getAttribute("href") !== `#i-${name}`) icon.setAttribute("href", `#i-${name}`);
}

/** Unlike `disabled`, this lets a button keep the focus when its own press turns it off. */
export function setEnabled(button, enabled) {
  button.ariaDisabled = String(!enabled);
}

export function onPress(button, action) {
  button.addEventListener("click", () => button.ariaDisabled === "true" || action());
}

export function announce(text) {
  byId("spoken").replaceChildren(Object.assign(document.createElement("p"), { textContent: text }));
}

export function shown(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

export async function ask(title, text, yes) {
  setText(byId("question-title"), title);
  setText(byId("question-text"), text);
  setText(byId("question-yes"), yes);
  return (await shown(byId("question"))) === "yes";
}

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));
