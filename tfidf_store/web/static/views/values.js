// Every value of one facet.

import { html } from "../dom.js";
import { askValues, valueLink } from "../parts/facets.js";
import { heading } from "../parts/layout.js";
import { picker } from "../parts/picker.js";

export function valuesView(state, ask) {
  const { key } = state;
  async function find(containing, offset) {
    const { values, total } = await askValues(state, ask, key, { containing, offset });
    return { links: values.map((value) => valueLink(state, key, value)), end: offset + values.length, total };
  }
  const content = html("div", { class: "values" }, heading("Filter by", key), picker("Find a value", find));
  return { title: key, content };
}
