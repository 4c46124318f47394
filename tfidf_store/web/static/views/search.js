// A page of results, with facets and a respelling.

import { linkTo, searchOf } from "../address.js";
import { get } from "../api.js";
import { html, marked } from "../dom.js";
import { counted, whole } from "../format.js";
import { facetList } from "../parts/facets.js";
import { details } from "../parts/layout.js";
import { scoreLink } from "../parts/links.js";
import { pager } from "../parts/pager.js";
import { empty } from "../parts/states.js";

const PAGE_SIZE = 10;
const KEYS_FRESH_MS = 60_000;

const keysByCollection = new Map();

/**
 * The keys worth a facet: `keys` as last known, and `latest`, a promise of the current ones.
 * Finding them reads all the metadata, so a search never waits for it.
 */
function facetKeys(collection) {
  const known = keysByCollection.get(collection) ?? { keys: [], askedAt: -Infinity };
  keysByCollection.set(collection, known);
  if (performance.now() - known.askedAt > KEYS_FRESH_MS) {
    known.askedAt = performance.now();
    known.latest = get("keys", { collection }).then(({ facets }) => (known.keys = facets), () => known.keys);
  }
  return known;
}

function result(hit) {
  const { id, title, page } = hit;
  return html("li", {},
    html("h2", {}, html("a", { class: "title", href: linkTo({ view: "document", id }), dir: "auto" },
      title ? marked(hit.title_parts) : id)),
    html("p", { dir: "auto" }, marked(hit.snippet_parts)),
    details(
      scoreLink(hit),
      title && title !== id ? html("span", {}, id) : null,
      page != null && html("span", {}, `page ${page}`)));
}

function pageLinks(page, total) {
  const last = Math.ceil(total / PAGE_SIZE);
  return (last > 1 || page > 1) && pager("Pages",
    ["← Previous", page > 1 && linkTo({ page: Math.min(page - 1, last) })],
    `Page ${whole(page)} of ${whole(last)}`,
    ["Next →", page < last && linkTo({ page: page + 1 })]);
}

function respelling(suggestion) {
  return suggestion && html("span", { class: "respelling" },
    "Did you mean ", html("a", { href: linkTo({ q: suggestion, prefix: null }) }, suggestion), "?");
}

function clearFiltersLink(state) {
  return state.where && html("a", { href: linkTo({ where: null }) }, "Clear the filters");
}

async function noResults(state, ask, { suggestion }) {
  if (!state.q?.trim() && !state.where) {
    const { collections } = await ask("collections");
    const ending = collections.length ? ", or choose another collection." : ", then search.";
    return empty("No documents yet", "Add some with ", html("code", {}, "tfidf-store add FOLDER"), ending);
  }
  const advice = respelling(suggestion) || (state.where ? "" : "Try other words, or fewer.");
  return empty("Nothing matches", advice, " ", clearFiltersLink(state));
}

export async function searchView(state, ask) {
  const page = Math.max(1, Math.floor(state.page) || 1);
  const { keys, latest } = facetKeys(state.collection);
  const search = (options) => ask("search", { ...searchOf(state), ...options });
  const found = await search({ facet: keys, limit: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE });
  if (!found.total) return { title: "No results", content: await noResults(state, ask, found) };

  const title = counted(found.total, state.q?.trim() ? "result" : "document");
  const suggestion = state.prefix ? null : found.suggestion; // An unfinished word is no mistake.
  const content = html("div", { class: "search" },
    html("div", { class: "summary" }, html("h1", {}, title), respelling(suggestion), clearFiltersLink(state)),
    html("div", { class: "found" },
      html("ol", { class: "results" }, found.hits.map(result)),
      pageLinks(page, found.total)),
    facetList(found.facets, state.where));

  latest.then(async (newKeys) => {
    if (String(newKeys) === String(keys)) return;
    const { facets } = await search({ facet: newKeys, limit: 0 });
    content.querySelector(".facets")?.remove();
    content.append(facetList(facets, state.where) || "");
  }).catch(() => {}); // The results stand without their facets.
  return { title, content };
}
