// Figures in tiles and in tables.

import { html } from "../dom.js";

export function tiles(figures) {
  const tile = ([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value));
  return html("dl", { class: "tiles" }, figures.map(tile));
}

/**
 * A table whose first column names each row, and whose last draws `bar(row)` beside its figure.
 * A column is [heading, row => content], with a class if it has one. A narrow screen hides "minor" columns.
 */
export function barTable(rows, columns, bar, { hasHeadings = true } = {}) {
  const most = Math.max(...rows.map(bar)) || 1;
  const [[nameHeading, name], ...figures] = columns;
  const headings = html("tr", {},
    html("th", { scope: "col" }, nameHeading),
    figures.map(([heading, , kind]) => html("th", { scope: "col", class: kind }, heading)),
    html("td"));
  const line = (row) => html("tr", {},
    html("th", { scope: "row" }, name(row)),
    figures.map(([, figure, kind]) => html("td", { class: kind }, figure(row))),
    html("td", { class: "bar" }, html("span", { "--share": bar(row) / most })));
  return html("table", {},
    html("thead", { class: !hasHeadings && "unseen" }, headings),
    html("tbody", {}, rows.map(line)));
}
