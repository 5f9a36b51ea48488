// The two pages around the chosen boundary, with what the model made of it.

import { byId, setEnabled, setIcon, setItems, setPill, setText, shown } from "./dom.js";
import { WIDTHS } from "./previews.js";
import { MARKS, chanceAt, reasonsAt } from "./wording.js";

export function drawInspector({ cuts, previews, position }) {
  const [cut, mark, reasons] = [cuts.isCut(position), cuts.markOf(position), reasonsAt(cuts, position)];
  const title = cut ? `Cut between pages ${position} and ${position + 1}` : `Pages ${position} and ${position + 1} are joined`;
  setText(byId("gap-title"), position ? title : "Start of the bundle");
  setPill(byId("gap-mark"), MARKS[mark]?.name, mark);
  setText(byId("gap-state"), chanceAt(cuts, position));
  setText(byId("reasons-title"), reasons.length ? "Signs of a new document" : cut ? null : "No clear sign of a new document");
  setItems(byId("reasons"), reasons);
  for (const [id, pressed] of [["cut", cut], ["join", !cut]]) {
    byId(id).ariaPressed = String(pressed);
    setEnabled(byId(id), position > 0 && !cuts.bundle.password_protected);
  }

  const spread = byId("spread");
  spread.className = [cut ? "apart" : "together", mark ?? "", position ? "" : "first"].join(" ");
  setIcon(spread.querySelector(".seam"), cut ? "cut" : "join");
  spread.querySelectorAll("figure").forEach((figure, side) => {
    const page = position - 1 + side;
    if (page < 0) return;
    previews.show(figure.querySelector("img"), page, WIDTHS.page);
    figure.querySelector("button").ariaLabel = `View page ${page + 1} at full size`;
    setText(figure.querySelector("figcaption"), `Page ${page + 1} · document ${cuts.documentOf[page] + 1}`);
  });
  setText(byId("download-part").querySelector("span"), `Download document ${cuts.documentOf[position] + 1}`);
}

export async function zoom({ previews, position }) {
  const images = [...byId("zoom-pages").children];
  setText(byId("zoom-title"), position ? `Pages ${position} and ${position + 1}` : "Page 1");
  images.forEach((image, side) => {
    const page = position - 1 + side;
    Object.assign(image, { hidden: page < 0, alt: `Page ${page + 1}` });
    if (page >= 0) previews.show(image, page, WIDTHS.full);
  });
  await shown(byId("zoom"));
  for (const image of images) previews.forget(image);
}
