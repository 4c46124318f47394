// Links to a document and to a word.

import { linkTo } from "../address.js";
import { html } from "../dom.js";

export function documentLink({ id, title }) {
  return html("a", { href: linkTo({ view: "document", id }), title: id, dir: "auto" }, title || id);
}

/** For a narrow column. Of a title that is a path of headings, the last says the most. */
export function shortDocumentLink({ id, title }) {
  const attributes = { href: linkTo({ view: "document", id }), class: "short", title: title || id, dir: "auto" };
  return html("a", attributes, title ? title.split(" › ").at(-1) : id);
}

export function wordLink(word) {
  return html("a", { class: "word", href: linkTo({ view: "word", word }), dir: "auto" }, word);
}
