// Where one was in each view: the scrolling and the focus. Back, Forward and a reload return there.

import { current, queryString } from "./address.js";

const main = document.querySelector("main");

let shownAt = null;
let wanted = null;

/** A view is built anew each time, so an element is known by its name and its turn among its namesakes. */
const nameOf = (element) => element.id || element.getAttribute("href") || element.name;
const namesakes = (name) => [...document.querySelectorAll("a, button, input, select")].filter((each) => name && nameOf(each) === name);

/** A browser may refuse the storage. Places are then not kept. */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

/** Takes the present address as that of the view which is on the screen. */
export function markShown() {
  shownAt = queryString(current());
}

export function savePlace() {
  if (!shownAt) return;
  const name = nameOf(document.activeElement);
  const place = wanted ?? { scrollY, name, turn: namesakes(name).indexOf(document.activeElement) };
  withStorage((storage) => storage.setItem(shownAt, JSON.stringify(place)));
}

function restore() {
  if (!wanted) return;
  namesakes(wanted.name)[wanted.turn]?.focus({ preventScroll: true });
  scrollTo(0, wanted.scrollY);
}

/** Puts a view on the screen. A new one starts at the top, or at its element of the class "current". */
export function enter(content, { isReturn }) {
  const focused = document.activeElement;
  const hadFocus = main.contains(focused);
  main.replaceChildren(content);
  markShown();
  if (hadFocus) (document.getElementById(focused.id || "main") ?? main).focus({ preventScroll: true });
  scrollTo(0, 0);
  const start = main.querySelector(".current");
  if (start?.getBoundingClientRect().bottom > 0.7 * innerHeight) start.scrollIntoView({ block: "center" });
  wanted = isReturn ? withStorage((storage) => JSON.parse(storage.getItem(shownAt))) : null;
  restore();
}

export function startPlaces() {
  history.scrollRestoration = "manual";
  addEventListener("pagehide", savePlace);
  // The place may lie in a part that comes late. It is sought until the user moves.
  main.addEventListener("filled", restore);
  for (const type of ["pointerdown", "keydown", "wheel"]) addEventListener(type, () => (wanted = null), true);
}
