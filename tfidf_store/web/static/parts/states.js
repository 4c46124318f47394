// What stands in for content that is empty, late or missing.

import { current, queryString } from "../address.js";
import { fragment, html } from "../dom.js";

export function empty(heading, ...advice) {
  return html("div", { class: "state" }, html("h1", {}, heading), html("p", {}, advice));
}

/** A whole view, in place of the one that failed. */
export function failure(error, retry) {
  const title = "That did not work";
  const content = html("div", { class: "state", role: "alert" },
    html("h1", {}, title),
    html("p", {}, error.message),
    error.message.includes("meaning=0") && html("a", { href: queryString({ ...current(), meaning: 0 }) }, "Search by words only"),
    html("button", { onclick: retry }, "Try again"));
  return { title, content };
}

/** An element that is filled when its answer comes, so that a slow part holds up no other. */
export function later(answer, build) {
  const slot = html("div", { "aria-busy": "true" }, html("p", { class: "note waiting" }, "Working…"));
  answer
    .then(build)
    // A request is aborted when the user leaves the view, which is no failure.
    .catch((error) => error.name !== "AbortError" && html("p", { class: "note failed", role: "alert" }, error.message))
    .then((content) => {
      slot.replaceChildren(fragment(content));
      slot.ariaBusy = "false";
      slot.dispatchEvent(new Event("filled", { bubbles: true }));
    });
  return slot;
}
