// Metadata values to narrow a search by. The choices are a filter in the address.

import { linkTo } from "../address.js";
import { html } from "../dom.js";
import { plain, whole } from "../format.js";
import { section } from "./layout.js";

// A facet counts a list under each of its items, so a choice must pass both a value and a list that holds it.
const condition = (key, value) => ({ $or: [{ [key]: { $eq: value } }, { [key]: { $contains: value } }] });

/** The conditions of a filter, each as JSON. */
function conditionsOf(where) {
  const filter = where ? JSON.parse(where) : { $and: [] };
  const isOnlyAnd = Object.keys(filter).join() === "$and";
  return (isOnlyAnd ? filter.$and : [filter]).map((each) => JSON.stringify(each));
}

function linkWith(conditions) {
  return linkTo({ where: conditions.length ? `{"$and":[${conditions}]}` : null });
}

function choice(key, { value, count }, chosen) {
  const own = JSON.stringify(condition(key, value));
  const isChosen = chosen.includes(own);
  const href = linkWith(isChosen ? chosen.filter((each) => each !== own) : [...chosen, own]);
  return html("li", {}, html("a", { href, id: `facet-${encodeURIComponent(own)}`, "aria-current": isChosen && "true", title: plain(value) },
    html("span", { dir: "auto" }, plain(value) || "(empty)"), " ", html("small", {}, whole(count))));
}

export function facetList(facets, where) {
  const chosen = conditionsOf(where);
  const groups = Object.entries(facets).filter(([, values]) => values.length);
  const group = ([key, values]) => section(key, html("ul", {}, values.map((value) => choice(key, value, chosen))));
  return groups.length > 0 && html("aside", { class: "facets", "aria-label": "Filters" }, groups.map(group));
}
