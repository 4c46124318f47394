// The whole store: its figures, a map of a sample, and its duplicates.

import { go, linkTo } from "../address.js";
import { mapChart } from "../charts/map.js";
import { html } from "../dom.js";
import { counted, size, whole } from "../format.js";
import { details, note, section } from "../parts/layout.js";
import { later } from "../parts/states.js";
import { tiles } from "../parts/tables.js";
import { duplicates } from "./duplicates.js";

function captionedMap({ points, regions }, documents) {
  if (points.length < 2) return note("A map needs two documents or more.");
  const shown = points.length < documents ? `A sample of ${whole(points.length)} documents` : "Every document";
  return [mapChart(points, regions), note(`${shown}. Each dot lies near those most like it; the axes mean nothing.`)];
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
  const title = state.collection ?? "The store";
  const content = html("div", {},
    html("div", { class: "heading" },
      html("h1", {}, title),
      details(
        html("span", {}, `Ranked by ${stats.ranking}`),
        html("span", {}, language ? `Words stemmed as ${language}` : "Words as they are written"),
        stats.model && html("span", {}, `Meaning by ${stats.model}`))),
    tiles([
      ["Documents", whole(documents)],
      ["Distinct tokens", whole(stats.tokens)],
      ["Mean length", counted(Math.round(stats.mean_length), "word")],
      ["File", size(stats.bytes)],
    ]),
    html("div", { class: "halves wide-first" },
      html("div", {},
        section("Map", later(ask("map"), (answer) => captionedMap(answer, documents))),
        section("Words", note("See how rare a word is, and where it weighs most."), wordForm())),
      section("Duplicates", duplicates(state, ask, documents))));
  return { title, content };
}
