// Asks the JSON API. A failure becomes an Error whose message can be shown.

import { queryString } from "./address.js";

export async function get(endpoint, parameters = {}, signal = null) {
  const response = await fetch(`api/${endpoint}${queryString(parameters)}`, { signal }).catch(() => {
    signal?.throwIfAborted();
    throw new Error("The server does not answer. Run tfidf-store serve again, and open the address that it prints.");
  });
  const answer = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
  signal?.throwIfAborted();
  if (answer.error) throw new Error(answer.error);
  return answer;
}
