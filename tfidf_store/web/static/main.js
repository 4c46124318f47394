// Shows the view that the address names.

import { current, watch } from "./address.js";
import { get } from "./api.js";
import { showControls, startControls } from "./controls.js";
import { startKeyboard } from "./keyboard.js";
import { failure } from "./parts/states.js";
import { documentView } from "./views/document.js";
import { compareView, scoreView } from "./views/score.js";
import { searchView } from "./views/search.js";
import { storeView } from "./views/store.js";
import { wordView } from "./views/word.js";

// Each takes the state and a function that asks the API, and returns a title and content.
const VIEWS = new Map([
  ["search", searchView],
  ["document", documentView],
  ["score", scoreView],
  ["compare", compareView],
  ["word", wordView],
  ["store", storeView],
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
    return failure(error, show);
  }
}

async function show() {
  loading.abort();
  const { signal } = (loading = new AbortController());
  const state = current();
  showControls(state);
  main.ariaBusy = "true";
  const { title, content } = await build(state, signal);
  if (signal.aborted) return;

  const focused = document.activeElement;
  const hadFocus = main.contains(focused);
  main.replaceChildren(content);
  main.ariaBusy = "false";
  document.title = `${title} · tfidf-store`;
  document.querySelector("#announcement").textContent = title;
  if (hadFocus) main.focus({ preventScroll: true });
  scrollTo(0, history.state?.scrollY ?? 0);
  if (hadFocus && focused.id) document.getElementById(focused.id)?.focus();
}

history.scrollRestoration = "manual";
startControls();
startKeyboard();
watch(show);
