// The search box, its options and the tabs. They write to the address, and show what it holds.

import { current, go, linkTo, pick, queryString } from "./address.js";
import { get } from "./api.js";
import { html } from "./dom.js";

const form = document.querySelector("#controls");
const { q, collection, ranking, match, typos, meaning } = form.elements;

/** Whether typing has led to this address. More typing then replaces it, so that Back undoes all of it at once. */
let isDraft = false;

/** While one types, the last word may be unfinished. Enter takes the words as they stand, and ends the draft. */
function search({ isTyping }) {
  const prefix = isTyping && /\S$/.test(q.value) ? "true" : null;
  go(linkTo({ q: q.value, prefix }), { replace: isDraft });
  isDraft = isTyping;
}

function change(values) {
  go(queryString({ ...current(), page: null, ...values }));
}

/** An address may name a choice that the list lacks, such as the ranking "binary-plain". */
function ensureOption(select, value) {
  if (![...select.options].some((option) => option.value === value)) {
    select.append(html("option", { value }, value || "default"));
  }
}

async function listCollections() {
  const { collections, first } = await get("collections");
  for (const name of collections) ensureOption(collection, name);
  collection.options[0].hidden = Boolean(first); // The default collection is empty, and another is not.
  if (first && !current().collection) go(queryString({ ...current(), collection: first }), { replace: true });
  document.querySelector("#collections").hidden = collection.length < 2;
}

/** Only a collection with a model has anything but words to search by. */
async function offerWordsOnly() {
  const { model } = await get("stats", pick(current(), "collection"));
  document.querySelector("#words-only").hidden = !model;
}

export function startControls() {
  q.addEventListener("input", () => search({ isTyping: true }));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    search({ isTyping: false });
  });
  ranking.addEventListener("change", () => change({ ranking: ranking.value }));
  for (const box of [match, typos, meaning]) {
    box.addEventListener("change", () => change({ [box.name]: box.checked ? box.value : null }));
  }
  collection.addEventListener("change", () => {
    const view = current().view === "store" ? "store" : null;
    go(linkTo({ view, collection: collection.value, where: null }));
  });
  ensureOption(collection, "");
  const refresh = () => listCollections().then(offerWordsOnly).catch(() => {}); // The view reports a server that is down.
  collection.addEventListener("change", refresh);
  addEventListener("focus", refresh);
  refresh();
  if (!current().view) q.focus();
}

export function showControls(state) {
  isDraft = false;
  if (q.value !== (state.q ?? "")) q.value = state.q ?? "";
  for (const select of [collection, ranking]) {
    ensureOption(select, state[select.name] ?? "");
    select.value = state[select.name] ?? "";
  }
  for (const box of [match, typos, meaning]) box.checked = state[box.name] === box.value;
  document.querySelector("#home").href = queryString(pick(state, "collection"));
  for (const tab of document.querySelectorAll("[data-view]")) {
    const { view } = tab.dataset;
    tab.href = linkTo({ view: view === "search" ? null : view });
    tab.ariaCurrent = view === (state.view ?? "search") ? "page" : null;
  }
}
