// Documents as dots. The dot nearest to the pointer shows its titles, and a click on it then opens the first.
// The map is one stop for Tab, and the arrows move within it.

import { go } from "../address.js";
import { html } from "../dom.js";
import { documentAddress, documentLink } from "../parts/links.js";

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const MOST_LABELLED = 15;
const SAME_SPOT = 0.004;

const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
const least = (items, cost) => items.reduce((best, item) => (cost(item) < cost(best) ? item : best));
const placed = ({ x, y }) => ({ "--x": x, "--y": y });

/** Documents that lie on one spot share a dot, so that none hides another. */
function dotsOf(points) {
  const dots = [];
  for (const point of points) {
    const dot = dots.find((each) => distance(each, point) < SAME_SPOT);
    if (dot) dot.documents.push(point);
    else dots.push({ x: point.x, y: point.y, documents: [point] });
  }
  return dots;
}

function nameOf({ documents: [{ id, title }, ...others] }) {
  return (title || id) + (others.length ? ` and ${others.length} more` : "");
}

/** The nearest dot in a direction. A step to the side counts double. */
function neighbour(dots, from, [right, down]) {
  return least([from, ...dots], (dot) => {
    const [dx, dy] = [dot.x - from.x, dot.y - from.y];
    const ahead = dx * right + dy * down;
    return ahead > 0 ? ahead + 2 * Math.abs(dx * down + dy * right) : Infinity;
  });
}

/** A label that would overprint an earlier one goes below its spot. If it would there too, it is hidden. */
function separate(labels) {
  const taken = [];
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  for (const label of labels) {
    for (const side of ["above", "below", "unseen"]) {
      label.className = side;
      const box = label.getBoundingClientRect();
      if (taken.some((other) => overlap(box, other))) continue;
      taken.push(box);
      break;
    }
  }
}

export function mapChart(points, regions) {
  const dots = dotsOf(points);
  const card = html("div", { class: "card", hidden: true });
  let chosen = null;

  function choose(dot) {
    if (dot === chosen) return;
    chosen?.link.classList.remove("chosen");
    chosen = dot;
    card.hidden = !dot;
    if (!dot) return;
    dot.link.classList.add("chosen");
    for (const [name, value] of Object.entries(placed(dot))) card.style.setProperty(name, value);
    card.replaceChildren(...dot.documents.map((each) => documentLink(each)));
  }

  function nearestTo({ clientX, clientY }) {
    const { left, top, width, height } = plane.getBoundingClientRect();
    return least(dots, (dot) => distance(dot, { x: (clientX - left) / width, y: (clientY - top) / height }));
  }

  function onpointermove(event) {
    if (event.pointerType !== "touch" && !card.contains(event.target)) choose(nearestTo(event));
  }

  function onclick(event) {
    if (event.target.closest("a")) return;
    const dot = nearestTo(event);
    if (dot === chosen) go(documentAddress(dot.documents[0].id));
    else choose(dot);
  }

  function onkeydown(event) {
    const from = dots.find((dot) => dot.link === event.target);
    if (!from || !(event.key in DIRECTIONS) || event.altKey || event.metaKey) return;
    event.preventDefault();
    neighbour(dots, from, DIRECTIONS[event.key]).link.focus();
  }

  for (const dot of dots) {
    const onfocus = () => {
      for (const other of dots) other.link.tabIndex = other === dot ? 0 : -1;
      choose(dot);
    };
    const href = documentAddress(dot.documents[0].id);
    const tabindex = dot === dots[0] ? 0 : -1;
    dot.link = html("a", { class: "dot", href, tabindex, "aria-label": nameOf(dot), onfocus, ...placed(dot) });
  }
  const named = points.length > MOST_LABELLED ? regions : dots.map((dot) => ({ ...dot, word: nameOf(dot) }));
  const labels = named.map((each) => html("b", { ...placed(each), dir: "auto" }, each.word));
  const plane = html("div", {}, dots.map((dot) => dot.link), labels, card);
  new ResizeObserver(() => separate(labels)).observe(plane);
  const onpointerleave = (event) => event.pointerType !== "touch" && choose(null);
  const handlers = { onpointermove, onpointerleave, onclick, onkeydown };
  return html("div", { class: "map", role: "group", "aria-label": "Map of documents. The arrow keys move.", ...handlers }, plane);
}
