// The address holds all of the page's state, as query parameters.

const SEARCH_PARAMETERS = ["collection", "ranking", "q", "match", "typos", "prefix", "meaning", "where"];

// Firefox and Safari throw an error when the history is changed many times a second, as by a held key.
const MS_BETWEEN_WRITES = 400;

let address = location.search;
let pendingWrite = null;

export function current() {
  return Object.fromEntries(new URLSearchParams(address));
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

function write() {
  clearTimeout(pendingWrite);
  pendingWrite = null;
  if (address !== location.search) history.replaceState(null, "", address || "?");
}

/** Changes the address, but neither the view nor the history. The address bar follows in a moment. */
export function amend(to) {
  address = to;
  pendingWrite ??= setTimeout(write, MS_BETWEEN_WRITES);
}

export function go(to, { replace = false } = {}) {
  if (replace || to === address) {
    amend(to);
  } else {
    write();
    history.pushState(null, "", (address = to));
  }
  dispatchEvent(new Event("addresschange"));
}

/** Calls back when the address changes, saying if it is a return: by Back, Forward or a reload. */
export function watch(onChange) {
  function onReturn() {
    address = location.search;
    onChange({ isReturn: true });
  }
  addEventListener("addresschange", () => onChange({ isReturn: false }));
  addEventListener("popstate", onReturn);
  addEventListener("click", (event) => {
    const to = event.target.closest("a")?.getAttribute("href");
    if (!to?.startsWith("?") || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(to);
  });
  onReturn();
}
