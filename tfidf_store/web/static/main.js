// Shows the view that the address names.

import { current, watch } from "./address.js";
import { get } from "./api.js";
import { showControls, startControls } from "./controls.js";
import { startKeyboard } from "./keyboard.js";
import { failure } from "./parts/states.js";
import { enter, savePlace, startPlaces } from "./place.js";
import { compareView } from "./views/compare.js";
import { documentView } from "./views/document.js";
import { duplicatesView } from "./views/duplicates.js";
import { scoreView } from "./views/score.js";
import { searchView } from "./views/search.js";
import { storeView } from "./views/store.js";
import { valuesView } from "./views/values.js";
import { wordView } from "./views/word.js";

// Each takes the state and a function that asks the API, and returns a title and content.
const VIEWS = new Map([
  ["search", searchView],
  ["values", valuesView],
  ["document", documentView],
  ["score", scoreView],
  ["compare", compareView],
  ["word", wordView],
  ["store", storeView],
  ["duplicates", duplicatesView],
]);

const main = document.querySelector("main");
let loading = new AbortController();

async function build(state, signal) {
  const ask = (endpoint, parameters) => get(endpoint, { ...parameters, collection: state.collection }, signal);
  try {
    const view = VIEWS.get(state.view ?? "search");
    if (!view) throw new Error(`There is no view called “${state.view}”.`);
    return await view(state, ask);
  } catch (error) {
    return failure(error, () => show({ isReturn: true }));
  }
}

async function show({ isReturn }) {
  loading.abort();
  const { signal } = (loading = new AbortController());
  const state = current();
  savePlace();
  showControls(state);
  main.ariaBusy = "true";
  const { title, content } = await build(state, signal);
  if (signal.aborted) return;

  enter(content, { isReturn });
  main.ariaBusy = "false";
  document.title = `${title} · tfidf-store`;
  document.querySelector("#announcement").textContent = title;
}

startPlaces();
startControls();
startKeyboard();
watch(show);
