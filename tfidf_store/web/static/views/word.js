// One word: how rare it is, and what it weighs in the documents that hold it.

import { linkTo, pick } from "../address.js";
import { idfCurve } from "../charts/curve.js";
import { html } from "../dom.js";
import { counted, decimal, percent, whole } from "../format.js";
import { details, heading, note, section } from "../parts/layout.js";
import { shortDocumentLink, wordLink } from "../parts/links.js";
import { empty } from "../parts/states.js";
import { barTable, tiles } from "../parts/tables.js";

function weightTable({ weights, df }) {
  const columns = [
    ["Document", shortDocumentLink],
    ["Count", (row) => whole(row.count)],
    ["tf", (row) => decimal(row.tf)],
    ["tf × idf", (row) => decimal(row.weight)],
  ];
  return [
    barTable(weights, columns, (row) => row.weight),
    weights.length < df && note(`The ${weights.length} heaviest of ${counted(df, "document")}.`),
  ];
}

function searchLink(word) {
  return html("a", { href: linkTo({ q: word, prefix: null }) }, "Search for it");
}

/** A word such as pg_dump has no weight of its own. */
function compound(word, { parts, together }) {
  const columns = [["Part", (part) => wordLink(part.token)], ["df", (part) => whole(part.df)], ["idf", (part) => decimal(part.idf)]];
  return html("div", {},
    heading("Word", word,
      details(html("span", {}, `Indexed as its parts, which stand together in ${counted(together, "document")}`), searchLink(word))),
    section("Its parts", barTable(parts, columns, (part) => part.idf)));
}

export async function wordView(state, ask) {
  const { word } = state;
  const term = await ask("term", pick(state, "word", "ranking"));
  if (term.parts.length) return { title: word, content: compound(word, term) };
  if (!term.df) return { title: word, content: empty("An unknown word", "No document holds ", html("q", {}, word), ".") };
  const content = html("div", {},
    heading("Word", word,
      details(
        term.token !== word && html("span", {}, "indexed as ", html("span", { class: "word" }, term.token)),
        searchLink(word))),
    tiles([
      ["Documents", whole(term.documents)],
      ["Hold the word (df)", whole(term.df)],
      ["Share", percent(term.df / term.documents)],
      ["idf", decimal(term.idf)],
    ]),
    html("div", { class: "halves uneven" },
      section("On the idf curve", idfCurve(term), note("The fewer documents hold a word, the more it weighs.")),
      section("tf × idf across documents", weightTable(term))));
  return { title: word, content };
}
