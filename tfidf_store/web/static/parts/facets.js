// Metadata values to narrow a search by, and the filters that are in force.

import { linkTo, searchOf } from "../address.js";
import { html } from "../dom.js";
import { choicesIn, filterOf, switchedTo, without } from "../filters.js";
import { plain, whole } from "../format.js";
import { section } from "./layout.js";

const VALUES_SHOWN = 8;

const nameOf = (value) => plain(value) || "(empty)";

/** A key's values are counted without its own filter, so that one can switch to another. */
export function askValues(state, ask, key, options) {
  return ask("values", { ...searchOf(state), where: filterOf(without(choicesIn(state.where), key)), key, ...options });
}

/** It chooses the value, or lifts it if it is chosen. */
export function valueLink(state, key, { value, count }) {
  const choices = choicesIn(state.where);
  const isChosen = choices.some((choice) => choice.key === key && choice.value === value);
  const attributes = {
    href: linkTo({ where: filterOf(isChosen ? without(choices, key) : switchedTo(choices, key, value)) }),
    id: `facet-${encodeURIComponent(JSON.stringify([key, value]))}`,
    class: "value",
    title: plain(value),
    "aria-current": isChosen && "true",
  };
  return html("a", attributes, html("span", { dir: "auto" }, nameOf(value)), " ", html("small", {}, whole(count)));
}

/** `facets` are as a search gave them. */
export async function facetList(state, ask, facets) {
  const chosen = choicesIn(state.where).map((choice) => choice.key);
  async function group([key, matching]) {
    const values = chosen.includes(key) ? (await askValues(state, ask, key, { limit: VALUES_SHOWN })).values : matching;
    const links = values.map((value) => valueLink(state, key, value));
    if (values.length === VALUES_SHOWN) links.push(html("a", { href: linkTo({ view: "values", key }) }, "All values…"));
    return values.length > 0 && section(key, html("ul", {}, links.map((link) => html("li", {}, link))));
  }
  return html("aside", { class: "facets", "aria-label": "Filters" }, await Promise.all(Object.entries(facets).map(group)));
}

/** Names each filter, as a link that lifts it. */
export function filterLinks(state) {
  const choices = choicesIn(state.where);
  return choices.map((choice) => {
    const name = choice.key == null ? plain(choice.condition) : `${choice.key}: ${nameOf(choice.value)}`;
    const href = linkTo({ where: filterOf(choices.filter((other) => other !== choice)) });
    return html("a", { class: "filter", href, "aria-label": `Lift the filter ${name}`, dir: "auto" }, name, " ✕");
  });
}
