// A page of results, with facets and a respelling.

import { linkTo, searchOf } from "../address.js";
import { get } from "../api.js";
import { html, marked } from "../dom.js";
import { counted } from "../format.js";
import { facetList, filterLinks } from "../parts/facets.js";
import { details } from "../parts/layout.js";
import { scoreLink } from "../parts/links.js";
import { numberedPager, pageOf } from "../parts/pager.js";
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

/** Its heading and its page are a link that opens the document there. */
function passage({ id, title }, { snippet_parts, heading, page, at }, isBest) {
  const place = [heading !== title && heading, page != null && `page ${page}`].filter(Boolean).join(", ");
  const link = html("a", { class: "place", href: linkTo({ view: "document", id, at }) }, place || "Also");
  return html("p", { class: !isBest && "further", dir: "auto" }, (place || !isBest) && [link, " "], marked(snippet_parts));
}

function result(hit) {
  const { id, title } = hit;
  return html("li", {},
    html("h2", {}, html("a", { class: "title", href: linkTo({ view: "document", id }), dir: "auto" },
      title ? marked(hit.title_parts) : id)),
    passage(hit, hit, true),
    hit.passages.map((each) => passage(hit, each, false)),
    details(scoreLink(hit), title && title !== id ? html("span", {}, id) : null));
}

function respelling(suggestion) {
  return suggestion && html("span", { class: "respelling" },
    "Did you mean ", html("a", { href: linkTo({ q: suggestion, prefix: null }) }, suggestion), "?");
}

async function noDocuments(ask) {
  const { add_command } = await ask("stats");
  const advice = add_command ? ["Add a folder of them, then search. ", html("code", {}, add_command)] : "Add some, then search.";
  return { title: "No documents", content: empty("No documents yet", advice) };
}

function noResults(state, { unfiltered_total, suggestion }) {
  if (!unfiltered_total) return empty("Nothing matches", respelling(suggestion) || "Try other words, or fewer.");
  const lifted = html("a", { href: linkTo({ where: null }) }, `Show the ${counted(unfiltered_total, "result")} without it`);
  return empty("Nothing matches this filter", lifted);
}

export async function searchView(state, ask) {
  const page = pageOf(state);
  const { keys, latest } = facetKeys(state.collection);
  const search = (options) => ask("search", { ...searchOf(state), ...options });
  const found = await search({ facet: keys, limit: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE });
  const hasQuery = Boolean(state.q?.trim());
  if (!found.unfiltered_total && !hasQuery) return noDocuments(ask);

  const title = counted(found.total, hasQuery ? "result" : "document");
  const facets = await facetList(state, ask, found.facets);
  const results = [
    html("ol", { class: "results" }, found.hits.map(result)),
    numberedPager(page, Math.ceil(found.total / PAGE_SIZE), (number) => linkTo({ page: number })),
  ];
  const content = html("div", { class: "search" },
    html("div", { class: "summary" },
      found.total > 0 && html("h1", {}, title), filterLinks(state), found.total > 0 && respelling(found.suggestion)),
    html("div", { class: "found" }, found.total ? results : noResults(state, found)),
    facets);

  latest.then(async (newKeys) => {
    if (String(newKeys) === String(keys)) return;
    facets.replaceWith(await facetList(state, ask, (await search({ facet: newKeys, limit: 0 })).facets));
    content.dispatchEvent(new Event("filled", { bubbles: true }));
  }).catch(() => {}); // The results stand without their facets.
  return { title, content };
}
