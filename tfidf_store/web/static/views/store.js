// The whole store: its figures, a map of a sample, and its duplicates.

import { cosineRankingOf, go, linkTo } from "../address.js";
import { mapChart } from "../charts/map.js";
import { html } from "../dom.js";
import { counted, decimal, size, whole } from "../format.js";
import { details, note, section } from "../parts/layout.js";
import { documentLink } from "../parts/links.js";
import { later } from "../parts/states.js";
import { tiles } from "../parts/tables.js";

function captionedMap({ points }, documents) {
  if (points.length < 2) return note("A map needs two documents or more.");
  const shown = points.length < documents ? `A sample of ${whole(points.length)} documents` : "Every document";
  return [mapChart(points), note(`${shown}. Each dot lies near those most like it; the axes mean nothing.`)];
}

function duplicateList({ pairs, total, compared, threshold }, documents) {
  const among = compared < documents ? ` among the newest ${counted(compared, "document")}` : "";
  const summary = `${total ? counted(total, "pair") : "No pair"} with a cosine of ${threshold} or more${among}.`;
  const pair = ({ id, other, score }) => html("li", {},
    html("a", { class: "score", href: linkTo({ view: "compare", id, other }), title: "Compare the two" },
      html("b", {}, decimal(score))),
    html("span", {}, documentLink({ id }), documentLink({ id: other })));
  return [
    note(summary, pairs.length < total && ` These are the closest ${pairs.length}.`),
    html("ul", { class: "pairs" }, pairs.map(pair)),
  ];
}

function wordForm() {
  function onsubmit(event) {
    event.preventDefault();
    go(linkTo({ view: "word", word: event.target.elements.word.value.trim() }));
  }
  return html("form", { class: "fields", onsubmit },
    html("input", { type: "text", name: "word", required: true, "aria-label": "A word", placeholder: "A word" }),
    html("button", {}, "Look it up"));
}

export async function storeView(state, ask) {
  const stats = await ask("stats");
  const { documents, language } = stats;
  const ranking = cosineRankingOf(state);
  const title = state.collection ?? "The store";
  const content = html("div", {},
    html("div", { class: "heading" },
      html("h1", {}, title),
      details(
        html("span", {}, `Ranked by ${stats.ranking}`),
        html("span", {}, language ? `Words stemmed as ${language}` : "Words as they are written"))),
    tiles([
      ["Documents", whole(documents)],
      ["Distinct tokens", whole(stats.tokens)],
      ["Mean length", counted(Math.round(stats.mean_length), "word")],
      ["File", size(stats.bytes)],
    ]),
    section("Map", later(ask("map"), (answer) => captionedMap(answer, documents))),
    html("div", { class: "halves" },
      section("Duplicates", later(ask("duplicates", { ranking }), (answer) => duplicateList(answer, documents))),
      section("Words", note("See how rare a word is, and where it weighs most."), wordForm())));
  return { title, content };
}
