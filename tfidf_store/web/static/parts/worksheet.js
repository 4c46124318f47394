// An explanation's table and formulas, as the explain command prints them, and the angle that they give.

import { angleChart } from "../charts/angle.js";
import { html } from "../dom.js";
import { counted } from "../format.js";
import { note, section } from "./layout.js";
import { wordLink } from "./links.js";
import { barTable } from "./tables.js";

/** A prefix, a near spelling, a phrase and a field's word have no page of their own. */
function termName([token]) {
  return /[*~:"(]/.test(token) ? html("span", { class: "word" }, token) : wordLink(token);
}

function wordTable({ headings, rows }) {
  const columns = headings.map((heading, index) => [heading, index ? (row) => row[index] : termName]);
  return html("div", { class: "worksheet" }, barTable(rows, columns, (row) => Number(row.at(-1))));
}

function arithmetic({ steps }) {
  const step = ([name, lines]) => html("div", {}, html("dt", {}, name), [lines].flat().map((line) => html("dd", {}, line)));
  return html("dl", { class: "arithmetic" }, Object.entries(steps).map(step));
}

/** `names` are those of the two vectors. `words` is how many there are, if the table may lack some. */
export function breakdown({ worksheet, cosine, ranking, meaning }, names, words = 0) {
  const angle = cosine == null
    ? note("BM25 adds the words up, and has no angle. Choose another ranking to see one.")
    : angleChart(cosine, names);
  return [
    section("Word by word",
      worksheet.rows.length ? wordTable(worksheet) : note("They have no word in common."),
      worksheet.rows.length < words && note(`These add the most, of ${counted(words, "word")}.`)),
    html("div", { class: "halves uneven" },
      section(meaning ? "The angle, by words alone" : "The angle between the vectors", angle),
      section(`The arithmetic, under ${ranking}`, arithmetic(worksheet))),
  ];
}
