// One document: its text with the matches marked, its keywords and its nearest documents.

import { cosineRankingOf, linkTo, searchOf } from "../address.js";
import { html, marked } from "../dom.js";
import { decimal, plain, whole } from "../format.js";
import { details, heading, note, section } from "../parts/layout.js";
import { scoreLink, shortDocumentLink, wordLink } from "../parts/links.js";
import { pager } from "../parts/pager.js";
import { later } from "../parts/states.js";
import { barTable } from "../parts/tables.js";

function keywordBars({ keywords }) {
  if (!keywords.length) return note("It has no words.");
  const columns = [["Word", (row) => wordLink(row.word)], ["Weight", (row) => decimal(row.weight)]];
  return barTable(keywords, columns, (row) => row.weight, { hasHeadings: false });
}

function nearest(id, { hits }) {
  if (!hits.length) return note("No other document shares a word with it.");
  const cosine = (hit) => html("a",
    { href: linkTo({ view: "compare", id, other: hit.id }), title: "Compare the two" }, decimal(hit.score));
  const columns = [["Document", shortDocumentLink], ["Cosine", cosine]];
  return [barTable(hits, columns, (hit) => hit.score, { hasHeadings: false }), note("Choose a cosine to see it word by word.")];
}

function metadata(values) {
  const entries = Object.entries(values);
  const entry = ([key, value]) => [html("dt", {}, key), html("dd", {}, [value].flat().map(plain).join(", "))];
  return entries.length > 0 && section("Metadata", html("dl", { class: "metadata" }, entries.map(entry)));
}

/** A long text comes in parts. */
function partLinks({ id, start, end, characters, previous_start }) {
  const partAt = (offset) => linkTo({ view: "document", id, start: offset });
  return end - start < characters && pager("Parts of the text",
    ["← Earlier", previous_start != null && partAt(previous_start)],
    `Characters ${whole(start + 1)} to ${whole(end)} of ${whole(characters)}`,
    ["Later →", end < characters && partAt(end)]);
}

function nextMatchButton(text) {
  const marks = text.querySelectorAll("mark");
  let index = -1;
  function onclick() {
    marks[index]?.classList.remove("current");
    index = (index + 1) % marks.length;
    marks[index].classList.add("current");
    marks[index].scrollIntoView({ block: "center" });
  }
  return marks.length > 0 && html("button", { class: "next-match", onclick }, "Next match");
}

export async function documentView(state, ask) {
  const [id, ranking] = [state.id, cosineRankingOf(state)];
  const shown = await ask("document", { ...searchOf(state), where: null, id, start: state.start });
  const title = shown.title || id;
  const text = html("div", { class: "text", dir: "auto" }, shown.characters ? marked(shown.text_parts) : note("It has no text."));
  const content = html("div", { class: "document" },
    heading("Document", title,
      details(
        scoreLink(shown),
        title !== id && html("span", {}, id),
        html("a", { href: linkTo({ view: "compare", id }) }, "Compare with another"))),
    html("aside", {},
      section("Keywords", later(ask("keywords", { id, ranking }), keywordBars)),
      section("Nearest documents", later(ask("similar", { id, ranking }), (found) => nearest(id, found))),
      metadata(shown.metadata)),
    html("article", {}, text, partLinks(shown), nextMatchButton(text)));
  return { title, content };
}
