// The cosine of two documents, taken apart. While one is missing, a search to choose it by.

import { cosineRankingOf, linkTo } from "../address.js";
import { html, marked } from "../dom.js";
import { decimal } from "../format.js";
import { details, heading, note } from "../parts/layout.js";
import { documentLink } from "../parts/links.js";
import { picker } from "../parts/picker.js";
import { breakdown } from "../parts/worksheet.js";

const TITLE = "Two documents";

const addressOf = (id, other) => linkTo({ view: "compare", id, other });

/** Nothing if there is no such document. */
async function documentOf(ask, id) {
  return id ? (await ask("search", { where: JSON.stringify({ $id: id }) })).hits[0] : null;
}

/** It finds documents other than `known` by their words, and puts first the one whose id was typed. */
function documentPicker(ask, known, typed, addressWith) {
  const link = ({ id, title, snippet_parts }) => html("a", { href: addressWith(id), dir: "auto" },
    html("b", {}, title || id), " ", html("small", {}, marked(snippet_parts)));
  const where = known && JSON.stringify({ $id: { $ne: known.id } });
  async function find(text, offset) {
    const search = ask("search", { q: text, prefix: true, typos: true, meaning: 0, where, offset });
    const [exact, { hits, total }] = await Promise.all([documentOf(ask, text), search]);
    const others = hits.filter((hit) => hit.id !== exact?.id);
    return { links: (exact && !offset ? [exact, ...others] : others).map(link), end: offset + hits.length, total };
  }
  return picker("Find a document by its words or its id", find, typed);
}

export async function compareView(state, ask) {
  const { id, other } = state;
  const [first, second] = await Promise.all([documentOf(ask, id), documentOf(ask, other)]);
  if (!first || !second) {
    const [known, typed] = first ? [first, other] : [second, id];
    const addressWith = (chosen) => (first ? addressOf(id, chosen) : addressOf(chosen, other));
    const content = html("div", {},
      heading(TITLE, known ? ["Compare ", documentLink(known), " with…"] : "Compare any two documents",
        Boolean(typed) && note("No document has the id ", html("q", {}, typed), ".")),
      documentPicker(ask, known, typed, addressWith));
    return { title: TITLE, content };
  }
  const explanation = await ask("similarity", { id, other, ranking: cosineRankingOf(state) });
  const content = html("div", {},
    heading(TITLE, [documentLink(first), " and ", documentLink(second), ` have a cosine of ${decimal(explanation.score)}`],
      details(
        html("a", { href: addressOf(null, other) }, "Change the first"),
        html("a", { href: addressOf(id, null) }, "Change the second"))),
    breakdown(explanation, ["First", "Second"], explanation.term_count));
  return { title: TITLE, content };
}
