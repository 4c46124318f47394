// What stands in for content that is empty, late or missing.

import { fragment, html } from "../dom.js";

export function empty(heading, ...advice) {
  return html("div", { class: "state" }, html("h1", {}, heading), html("p", {}, advice));
}

export function failure(error, retry) {
  return html("div", { class: "state", role: "alert" },
    html("h1", {}, "That did not work"),
    html("p", {}, error.message),
    html("button", { onclick: retry }, "Try again"));
}

export function note(...text) {
  return html("p", { class: "note" }, text);
}

export function section(heading, ...content) {
  return html("section", {}, html("h2", {}, heading), content);
}

/** A place that is filled when its answer comes, so that a slow part holds up no other. */
export function later(answer, build) {
  const place = html("div", { "aria-busy": "true" }, html("p", { class: "note waiting" }, "Working…"));
  answer
    .then(build)
    .catch((error) => html("p", { class: "note failed", role: "alert" }, error.message))
    .then((content) => {
      place.replaceChildren(fragment(content));
      place.ariaBusy = "false";
    });
  return place;
}
