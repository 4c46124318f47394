// Links to a document, a score and a word.

import { linkTo } from "../address.js";
import { html } from "../dom.js";
import { decimal } from "../format.js";

/** A document opens at its beginning, unless it is reached as a result of the search. */
export function documentAddress(id) {
  return linkTo({ view: "document", id, start: 0 });
}

export function documentLink({ id, title }, href = documentAddress(id)) {
  return html("a", { href, title: id, dir: "auto" }, title || id);
}

/** For a narrow column. If the title is a path of headings, it shows only the last. */
export function shortDocumentLink({ id, title }) {
  const attributes = { href: documentAddress(id), class: "short", title: title || id, dir: "auto" };
  return html("a", attributes, title ? title.split(" › ").at(-1) : id);
}

/** Nothing if there is no score, as when there is no query. */
export function scoreLink({ id, score }) {
  return score != null && html("a", { class: "score", href: linkTo({ view: "score", id }) },
    html("b", {}, decimal(score)), " Why this score?");
}

export function wordLink(word) {
  return html("a", { class: "word", href: linkTo({ view: "word", word }), dir: "auto" }, word);
}
