// A score taken apart: that of a query and a document, or the cosine of two documents.

import { cosineRankingOf, go, linkTo, searchOf } from "../address.js";
import { angleChart } from "../charts/angle.js";
import { html } from "../dom.js";
import { counted, decimal, percent, whole } from "../format.js";
import { heading, note, section } from "../parts/layout.js";
import { documentLink, wordLink } from "../parts/links.js";
import { empty } from "../parts/states.js";
import { barTable } from "../parts/tables.js";

/** A prefix, a near spelling, a phrase, a field's word and a bonus have no page of their own. */
function termName({ token, is_bonus }) {
  if (!is_bonus && !/[*~:"]/.test(token)) return wordLink(token);
  return [html("span", { class: "word" }, token), is_bonus && " (bonus)"];
}

function wordTable({ terms, term_count, score }, [first, second]) {
  if (!terms.length) return note("They have no word in common.");
  const figure = (name, format) => (term) => !term.is_bonus && format(term[name]);
  const columns = [
    ["Word", termName],
    ["Count", figure("count", whole), "minor"],
    ["tf", figure("tf", decimal)],
    ["df", figure("df", whole), "minor"],
    ["idf", figure("idf", decimal)],
    [html("span", { class: "first" }, first), figure("query_weight", decimal), "minor"],
    [html("span", { class: "second" }, second), figure("document_weight", decimal), "minor"],
    ["Adds", (term) => decimal(term.contribution), "minor"],
    ["Share", (term) => percent(score && term.contribution / score)],
  ];
  return [
    barTable(terms, columns, (term) => term.contribution),
    terms.length < term_count && note(`These add the most, of ${counted(term_count, "word")}.`),
  ];
}

/** The arithmetic from the words' weights to the score, one step a line. Steps that change nothing are left out. */
function arithmetic(explanation, [first, second]) {
  const { score, cosine, query_norm, document_norm, length_factor, bonus, ceiling } = explanation;
  // The explanation folds the ceiling and the length factor into its norms. Here they are steps of their own.
  const lengths = [query_norm / ceiling, document_norm * length_factor];
  const lengthInWords = `${counted(explanation.length, "word")}; the mean is ${whole(explanation.mean_length)}`;
  const steps = cosine == null ? [["Sum of the words’ tf × idf", score - bonus]] : [
    ["Dot product", cosine * lengths[0] * lengths[1]],
    [["÷ length of ", html("span", { class: "first" }, first)], lengths[0]],
    [["÷ length of ", html("span", { class: "second" }, second)], lengths[1]],
    ["= cosine", cosine],
  ];
  const adjustments = [
    length_factor !== 1 && [`× length factor (${lengthInWords})`, length_factor],
    bonus !== 0 && ["+ bonus for an intact compound or the file’s name", bonus],
    ceiling !== 1 && ["÷ the most that a document could earn", ceiling],
  ].filter(Boolean);
  if (adjustments.length) steps.push(...adjustments, ["= score", score]);
  const line = ([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, decimal(value)));
  return html("dl", { class: "arithmetic" }, steps.map(line));
}

function breakdown(explanation, names, caption) {
  const { cosine, ranking } = explanation;
  const angle = cosine == null
    ? note("BM25 adds the words up, and has no angle. Choose another ranking to see one.")
    : angleChart(cosine, names);
  return [
    html("div", { class: "halves" },
      section("The angle between the vectors", angle),
      section(`The arithmetic, under ${ranking}`, arithmetic(explanation, names))),
    section("Word by word", wordTable(explanation, names), explanation.terms.length > 0 && note(caption)),
  ];
}

export async function scoreView(state, ask) {
  const title = "Why this score";
  if (!state.q?.trim()) return { title, content: empty("No query", "Search first, then ask why of a result.") };
  const explanation = await ask("explain", { ...searchOf(state), id: state.id });
  const content = html("div", {},
    heading(title,
      [documentLink(explanation), ` scores ${decimal(explanation.score)} for `, html("q", {}, state.q.trim())],
      !explanation.is_match && note("A search would leave this document out.")),
    breakdown(explanation, ["Query", "Document"],
      "tf grows with the word’s count in the document. idf falls as more documents hold the word (df). The document’s weight is tf × idf."));
  return { title, content };
}

function idsForm(state) {
  const field = (label, name) => html("label", {}, html("span", {}, label),
    html("input", { type: "text", name, value: state[name], required: true, placeholder: "A document’s id" }));
  function onsubmit(event) {
    event.preventDefault();
    go(linkTo({ view: "compare", ...Object.fromEntries(new FormData(event.target)) }));
  }
  return html("form", { class: "fields", onsubmit }, field("First", "id"), field("Second", "other"), html("button", {}, "Compare"));
}

export async function compareView(state, ask) {
  const title = "Two documents";
  const { id, other } = state;
  const explanation = id && other ? await ask("similarity", { id, other, ranking: cosineRankingOf(state) }) : null;
  const headline = explanation
    ? [documentLink(explanation.first), " and ", documentLink(explanation), ` have a cosine of ${decimal(explanation.score)}`]
    : "Compare any two documents";
  const content = html("div", {},
    heading(title, headline, idsForm(state)),
    explanation && breakdown(explanation, ["First", "Second"],
      "Count and tf are the second document’s. Each document’s weight is its own tf × idf."));
  return { title, content };
}
