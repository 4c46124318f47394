// The blocks that a view is made of.

import { html } from "../dom.js";

/** The top of a view. `kind` is a small line above the title. */
export function heading(kind, title, ...below) {
  return html("div", { class: "heading" },
    html("p", { class: "eyebrow" }, kind), html("h1", { dir: "auto" }, title), below);
}

export function section(title, ...content) {
  return html("section", {}, html("h2", {}, title), content);
}

export function details(...items) {
  return html("p", { class: "details" }, items);
}

export function note(...text) {
  return html("p", { class: "note" }, text);
}
