// Links to the previous and the next part of something long.

import { html } from "../dom.js";

/** `previous` and `next` are each a text and an address. One without an address is hidden. */
export function pager(label, previous, position, next) {
  const link = ([text, href], rel) => html("a", { class: "button", rel, href }, text);
  return html("nav", { class: "pager", "aria-label": label },
    link(previous, "prev"), html("span", {}, position), link(next, "next"));
}
