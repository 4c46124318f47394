// The address holds all of the page's state, as query parameters.

const SEARCH_PARAMETERS = ["collection", "ranking", "q", "match", "typos", "prefix", "where"];

export function current() {
  return Object.fromEntries(new URLSearchParams(location.search));
}

export function pick(state, ...names) {
  return Object.fromEntries(names.map((name) => [name, state[name]]));
}

/** The search that a state belongs to. It is kept while one looks at documents and words. */
export function searchOf(state) {
  return pick(state, ...SEARCH_PARAMETERS);
}

/** BM25 has no vectors. While it is chosen, documents are compared under the store's own ranking. */
export function cosineRankingOf(state) {
  return state.ranking === "bm25" ? null : state.ranking;
}

/** Leaves out what is empty, and repeats the name for each item of a list. */
export function queryString(values) {
  const pairs = Object.entries(values).flatMap(([name, value]) => [value].flat().map((item) => [name, item]));
  return `?${new URLSearchParams(pairs.filter(([, value]) => value != null && value !== ""))}`;
}

/** The address of a view, with the current search. */
export function linkTo(values = {}) {
  return queryString({ ...searchOf(current()), ...values });
}

export function go(address, { replace = false } = {}) {
  if (!replace) history.replaceState({ scrollY }, ""); // So that Back restores the scrolling.
  history[replace ? "replaceState" : "pushState"](null, "", address);
  dispatchEvent(new Event("addresschange"));
}

/** Calls back whenever the address changes. Links within the page are followed without loading it again. */
export function watch(onChange) {
  addEventListener("addresschange", onChange);
  addEventListener("popstate", onChange);
  addEventListener("click", (event) => {
    const address = event.target.closest("a")?.getAttribute("href");
    if (!address?.startsWith("?") || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(address);
  });
  onChange();
}
