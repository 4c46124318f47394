// One document: its text with the matches marked, its keywords and its nearest documents.

import { amend, cosineRankingOf, go, linkTo, pick, searchOf } from "../address.js";
import { html, marked } from "../dom.js";
import { counted, decimal, plain, whole } from "../format.js";
import { details, heading, note, section } from "../parts/layout.js";
import { scoreLink, shortDocumentLink, wordLink } from "../parts/links.js";
import { pager } from "../parts/pager.js";
import { later } from "../parts/states.js";
import { barTable } from "../parts/tables.js";
import { markShown } from "../place.js";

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
function partLinks({ id, part, parts, page, end, previous_start }) {
  const partAt = (start) => linkTo({ view: "document", id, start });
  return parts > 1 && pager("Parts of the text",
    ["← Earlier", previous_start != null && partAt(previous_start)],
    `Part ${whole(part)} of ${whole(parts)}${page == null ? "" : `, from page ${whole(page)}`}`,
    ["Later →", part < parts && partAt(end)]);
}

/** Puts an empty element before a character, for the view to open at. The server counts code points. */
function markPlace(text, offset) {
  for (const node of text.childNodes) {
    const characters = [...node.textContent];
    if (offset < characters.length) {
      const rest = node.splitText?.(characters.slice(0, offset).join("").length) ?? node;
      return rest.before(html("span", { class: "current" }));
    }
    offset -= characters.length;
  }
}

/** Steps through all of the document's matches, from part to part, and round from the last to the first. */
function matchButtons(text, { id, at, matches: { total, before, starts, previous, next } }) {
  const marks = text.querySelectorAll("mark");
  const position = html("span", { role: "status" }, counted(total, "match", "matches"));
  const addressOf = (offset) => linkTo({ view: "document", id, at: offset });
  let index = at == null ? -1 : starts.findLastIndex((start) => start <= at);

  function showCurrent() {
    marks[index].classList.add("current");
    position.textContent = `${whole(before + index + 1)} of ${whole(total)}`;
  }

  function step(by) {
    const to = marks.length === total ? (Math.max(index + by, -1) + total) % total : index + by;
    if (!marks[to]) return go(addressOf(by > 0 ? next : previous), { replace: true });
    marks[index]?.classList.remove("current");
    index = to;
    showCurrent();
    marks[index].scrollIntoView({ block: "center" });
    amend(addressOf(starts[index]));
    markShown();
  }

  if (starts[index] === at) showCurrent();
  return total > 0 && html("div", { class: "matches" },
    html("button", { id: "previous-match", "aria-label": "Previous match", onclick: () => step(-1) }, "↑"),
    position,
    html("button", { id: "next-match", onclick: () => step(1) }, "Next match"));
}

export async function documentView(state, ask) {
  const [id, ranking] = [state.id, cosineRankingOf(state)];
  const shown = await ask("document", { ...searchOf(state), where: null, id, ...pick(state, "start", "at") });
  const title = shown.title || id;
  const text = html("div", { class: "text", dir: "auto" }, shown.characters ? marked(shown.text_parts) : note("It has no text."));
  if (shown.at) markPlace(text, shown.at - shown.start);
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
    html("article", {}, partLinks(shown), text, partLinks(shown), matchButtons(text, shown)));
  return { title, content };
}
