// The score of a query and a document, taken apart.

import { linkTo, searchOf } from "../address.js";
import { html } from "../dom.js";
import { decimal } from "../format.js";
import { heading, note } from "../parts/layout.js";
import { documentLink } from "../parts/links.js";
import { empty } from "../parts/states.js";
import { breakdown } from "../parts/worksheet.js";

/** An unfinished last word is searched as a prefix, so it is written as one. */
function asSearched({ q, prefix }) {
  return q.trim() + (prefix === "true" && /[\p{L}\p{M}\p{N}]$/u.test(q) ? "*" : "");
}

export async function scoreView(state, ask) {
  const title = "Why this score";
  if (!state.q?.trim()) return { title, content: empty("No query", "Search first, then ask why of a result.") };
  const explanation = await ask("explain", { ...searchOf(state), id: state.id });
  const link = documentLink(explanation, linkTo({ view: "document", id: state.id }));
  const content = html("div", {},
    heading(title,
      [link, ` scores ${decimal(explanation.score)} for `, html("q", {}, asSearched(state))],
      !explanation.is_match && note("A search would leave this document out.")),
    breakdown(explanation, ["Query", "Document"]));
  return { title, content };
}
