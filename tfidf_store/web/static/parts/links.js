// Links to a document and to a word.

import { linkTo } from "../address.js";
import { html } from "../dom.js";

export function documentLink({ id, title }) {
  return html("a", { href: linkTo({ view: "document", id }), title: id, dir: "auto" }, title || id);
}

export function wordLink(word) {
  return html("a", { class: "word", href: linkTo({ view: "word", word }), dir: "auto" }, word);
}
