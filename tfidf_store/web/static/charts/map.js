// Documents as dots that can be clicked. The map is one stop for Tab, and the arrows move within it.

import { linkTo } from "../address.js";
import { html } from "../dom.js";
import { regions } from "./regions.js";

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const MOST_LABELLED = 12;

/** A function that moves these values into the range from 0 to 1. */
function fitting(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return (value) => (most > least ? (value - least) / (most - least) : 0.5);
}

/** The nearest dot in a direction. A step to the side counts double, and dots on one spot go in order. */
function neighbour(dots, from, [right, down]) {
  const cost = (dot) => {
    const [dx, dy] = [dot.x - from.x, dot.y - from.y];
    const ahead = dx * right + dy * down + 1e-9 * (dot.place - from.place) * (right + down);
    return ahead > 0 ? ahead + 2 * Math.abs(dx * down + dy * right) : Infinity;
  };
  return dots.reduce((best, dot) => (cost(dot) < cost(best) ? dot : best), from);
}

export function mapChart(points) {
  const [fitX, fitY] = [fitting(points.map((point) => point.x)), fitting(points.map((point) => point.y))];
  const dots = points.map(({ id, title, keywords, ...point }, place) => {
    const [x, y] = [fitX(point.x), fitY(point.y)];
    const attributes = {
      href: linkTo({ view: "document", id }),
      class: x > 0.5 && "right",
      tabindex: place ? -1 : 0,
      "aria-label": title || id,
      "--x": x,
      "--y": y,
    };
    return { x, y, keywords, place, link: html("a", attributes, html("span", { dir: "auto" }, title || id)) };
  });
  function onkeydown(event) {
    if (!(event.key in DIRECTIONS) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const from = dots.find((dot) => dot.link === event.target);
    const to = neighbour(dots, from, DIRECTIONS[event.key]);
    [from.link.tabIndex, to.link.tabIndex] = [-1, 0];
    to.link.focus();
  }
  const isCrowded = points.length > MOST_LABELLED;
  const name = ({ word, x, y }) => html("b", { "--x": x, "--y": y, dir: "auto" }, word);
  const kind = isCrowded ? "map" : "map labelled";
  return html("div", { class: kind, role: "group", "aria-label": "Map of documents. The arrow keys move.", onkeydown },
    html("div", {}, dots.map((dot) => dot.link), isCrowded && regions(dots).map(name)));
}
