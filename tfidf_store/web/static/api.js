// Asks the JSON API. A failure becomes an Error whose message can be shown.

import { queryString } from "./address.js";

const PATIENCE_MS = 5000;

const overdue = new Set();

/** While a view has waited long for an answer, the page says so. */
async function watched(request) {
  const notice = document.querySelector("#stalled");
  const timer = setTimeout(() => {
    overdue.add(request);
    notice.hidden = false;
  }, PATIENCE_MS);
  try {
    return await request;
  } finally {
    clearTimeout(timer);
    overdue.delete(request);
    notice.hidden = !overdue.size;
  }
}

/** A view's requests have a signal, which ends them when the view is left. */
export function get(endpoint, parameters = {}, signal = null) {
  const request = fetched(endpoint, parameters, signal);
  return signal ? watched(request) : request;
}

async function fetched(endpoint, parameters, signal) {
  const response = await fetch(`api/${endpoint}${queryString(parameters)}`, { signal }).catch(() => {
    signal?.throwIfAborted();
    throw new Error("The server does not answer. Run tfidf-store serve again, and open the address that it prints.");
  });
  const answer = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
  signal?.throwIfAborted();
  if (answer.error) throw new Error(answer.error);
  return answer;
}
