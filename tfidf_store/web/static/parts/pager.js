// Links to the previous and the next part of something long.

import { html } from "../dom.js";
import { whole } from "../format.js";

const MOST_PAGES = 1e9;

export function pageOf(state) {
  return Math.min(Math.max(1, Math.floor(state.page) || 1), MOST_PAGES);
}

/** Nothing if there is one page. `addressOf` gives a page's address. Past the end, it leads back to the last. */
export function numberedPager(page, last, addressOf) {
  if (page > last) {
    return html("p", { class: "pager" }, `There is no page ${whole(page)}. `,
      html("a", { class: "button", href: addressOf(last) }, `Go to page ${whole(last)}, the last`));
  }
  return last > 1 && pager("Pages",
    ["← Previous", page > 1 && addressOf(page - 1)],
    `Page ${whole(page)} of ${whole(last)}`,
    ["Next →", page < last && addressOf(page + 1)]);
}

/** `previous` and `next` are each a text and an address. One without an address is hidden. */
export function pager(label, previous, position, next) {
  const link = ([text, href], rel) => html("a", { class: "button", rel, href }, text);
  return html("nav", { class: "pager", "aria-label": label },
    link(previous, "prev"), html("span", {}, position), link(next, "next"));
}
