// Two vectors of unit length, drawn at their true angle. The shadow of one on the other is the cosine.

import { svg } from "../dom.js";
import { decimal } from "../format.js";

const [LEFT, BOTTOM, LENGTH, ARC] = [30, 215, 190, 52];

function at(radians, distance) {
  return [LEFT + distance * Math.cos(radians), BOTTOM - distance * Math.sin(radians)];
}

function arrow(radians, kind) {
  const turn = `translate(${LEFT} ${BOTTOM}) rotate(${(-radians * 180) / Math.PI})`;
  return svg("path", { class: `vector ${kind}`, transform: turn, d: `M0 0H${LENGTH}l-9 -3.5v7l9 -3.5` });
}

function label([x, y], kind, text) {
  return svg("text", { x, y, class: kind }, text);
}

export function angleChart(cosine, [first, second]) {
  const radians = Math.acos(Math.min(cosine, 1));
  const degrees = `${((radians * 180) / Math.PI).toFixed(1)}°`;
  const [tipX, tipY] = at(radians, LENGTH);
  const description = `${first} and ${second} are ${degrees} apart`;
  return svg("svg", { class: "chart angle", viewBox: "0 0 360 250", role: "img", "aria-label": description },
    svg("path", { class: "grid", d: `M${at(0, LENGTH)}A${LENGTH} ${LENGTH} 0 0 0 ${at(Math.PI / 2, LENGTH)}V${BOTTOM}` }),
    svg("path", { class: "wedge", d: `M${LEFT} ${BOTTOM}L${at(0, ARC)}A${ARC} ${ARC} 0 0 0 ${at(radians, ARC)}Z` }),
    svg("path", { class: "guide", d: `M${tipX} ${tipY}V${BOTTOM + 9}` }),
    svg("path", { class: "measure", d: `M${LEFT} ${BOTTOM + 9}H${tipX}` }),
    arrow(0, "first"),
    arrow(radians, "second"),
    label([LEFT + LENGTH + 9, BOTTOM + 5], "first", first),
    label([tipX + 9, Math.min(tipY - 5, BOTTOM - 13)], "second", second),
    label([345, 48], "degrees end", degrees),
    label([LEFT, BOTTOM + 28], null, `cosine ${decimal(cosine)}`));
}
