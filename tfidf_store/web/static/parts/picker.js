// A box to type in, above the links that it finds.

import { html } from "../dom.js";
import { whole } from "../format.js";
import { note } from "./layout.js";
import { later } from "./states.js";

/** `find(text, offset)` promises `links`, the offset at which they `end`, and the `total`. Enter follows the first. */
export function picker(label, find, value = "") {
  const box = html("input", { type: "text", name: "picker", value, autocomplete: "off", maxlength: 1000, oninput: refresh });
  const found = html("div");
  let latest;

  function batch(text, offset) {
    return later(find(text, offset), ({ links, end, total }) => {
      const onclick = ({ target }) => target.replaceWith(batch(text, end));
      return [
        links.length ? html("ul", {}, links.map((link) => html("li", {}, link))) : note("Nothing matches."),
        end < total && html("button", { type: "button", onclick }, `Show more of the ${whole(total)}`),
      ];
    });
  }

  /** The old links stay until the new ones have come, so that the list does not flicker. */
  function refresh() {
    const slot = batch(box.value, 0);
    const filled = new Promise((resolve) => slot.addEventListener("filled", resolve));
    latest = filled;
    filled.then(() => filled === latest && slot !== found.firstChild && found.replaceChildren(slot));
    return slot;
  }

  async function onsubmit(event) {
    event.preventDefault();
    await latest;
    found.querySelector("a")?.click();
  }

  found.append(refresh());
  return html("form", { class: "picker", onsubmit }, html("label", {}, label, box), found);
}
