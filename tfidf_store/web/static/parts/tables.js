// Figures in tiles and in tables.

import { html } from "../dom.js";

export function tiles(figures) {
  const tile = ([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value));
  return html("dl", { class: "tiles" }, figures.map(tile));
}

/**
 * A table whose first column names each row, and whose last draws `bar(row)` beside its figure.
 * A column is [heading, row => content]. Each cell knows its heading, for screens too narrow for the columns.
 */
export function barTable(rows, columns, bar, { hasHeadings = true } = {}) {
  const most = Math.max(...rows.map(bar)) || 1;
  const [[nameHeading, name], ...figures] = columns;
  const headings = html("tr", {},
    html("th", { scope: "col" }, nameHeading),
    figures.map(([heading]) => html("th", { scope: "col" }, heading)),
    html("td"));
  const line = (row) => html("tr", {},
    html("th", { scope: "row" }, name(row)),
    figures.map(([heading, figure]) => html("td", { "data-heading": heading }, figure(row))),
    html("td", { class: "bar" }, html("span", { "--share": bar(row) / most })));
  return html("table", {},
    html("thead", { class: !hasHeadings && "unseen" }, headings),
    html("tbody", {}, rows.map(line)));
}
