// Documents as dots that can be clicked. The map is one stop for Tab, and the arrows move within it.

import { linkTo } from "../address.js";
import { html } from "../dom.js";
import { regions } from "./regions.js";
import { spread } from "./spreading.js";

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const MOST_LABELLED = 12;
const ROOM_FOR_A_DOT = [0.01, 0.024];
const ROOM_FOR_A_LABEL = [0.6, 0.12];

/** The nearest dot in a direction. A step to the side counts double. */
function neighbour(dots, from, [right, down]) {
  const cost = (dot) => {
    const [dx, dy] = [dot.x - from.x, dot.y - from.y];
    const ahead = dx * right + dy * down;
    return ahead > 0 ? ahead + 2 * Math.abs(dx * down + dy * right) : Infinity;
  };
  return dots.reduce((best, dot) => (cost(dot) < cost(best) ? dot : best), from);
}

export function mapChart(points) {
  const isCrowded = points.length > MOST_LABELLED;
  const placed = spread(points, isCrowded ? ROOM_FOR_A_DOT : ROOM_FOR_A_LABEL);
  const dots = placed.map(({ id, title, keywords, x, y }, index) => {
    const attributes = {
      href: linkTo({ view: "document", id }),
      class: x > 0.5 && "right",
      tabindex: index ? -1 : 0,
      "aria-label": title || id,
      "--x": x,
      "--y": y,
    };
    return { x, y, keywords, link: html("a", attributes, html("span", { dir: "auto" }, title || id)) };
  });
  function onkeydown(event) {
    if (!(event.key in DIRECTIONS) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const from = dots.find((dot) => dot.link === event.target);
    const to = neighbour(dots, from, DIRECTIONS[event.key]);
    [from.link.tabIndex, to.link.tabIndex] = [-1, 0];
    to.link.focus();
  }
  const regionName = ({ word, x, y }) => html("b", { "--x": x, "--y": y, dir: "auto" }, word);
  const kind = isCrowded ? "map" : "map labelled";
  return html("div", { class: kind, role: "group", "aria-label": "Map of documents. The arrow keys move.", onkeydown },
    html("div", {}, dots.map((dot) => dot.link), isCrowded && regions(dots).map(regionName)));
}
