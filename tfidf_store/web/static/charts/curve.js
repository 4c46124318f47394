// idf against the number of documents that hold a word, with one word's place on it.

import { svg } from "../dom.js";
import { decimal, whole } from "../format.js";

const [LEFT, RIGHT, TOP, BOTTOM] = [34, 400, 26, 222];
const MOST_ON_A_LINEAR_SCALE = 200; // Beyond it, every rare word would stand on the axis.

const compact = new Intl.NumberFormat("en", { notation: "compact" }).format;

/** Round numbers from 0 to the limit: at most six. */
function ticks(limit) {
  const step = [1, 2, 5, 10, 20, 50].find((each) => limit / each <= 5);
  return Array.from({ length: Math.floor(limit / step) + 1 }, (_, index) => index * step);
}

export function idfCurve({ curve, df, idf, documents }) {
  const isLog = documents > MOST_ON_A_LINEAR_SCALE;
  const scale = isLog ? Math.log10 : (count) => count - 1;
  const highest = Math.ceil(curve[0][1]) || 1;
  const x = (count) => LEFT + ((RIGHT - LEFT) * scale(count)) / (scale(documents) || 1);
  const y = (value) => BOTTOM - ((BOTTOM - TOP) * value) / highest;
  const counts = isLog
    ? Array.from({ length: Math.floor(scale(documents)) + 1 }, (_, power) => 10 ** power)
    : ticks(documents).map((count) => count || 1);
  const line = `M${curve.map(([count, value]) => [x(count), y(value)]).join("L")}`;
  const isNearTheEnd = x(df) > RIGHT - 80;
  const description = `The idf curve. At a df of ${whole(df)}, idf is ${decimal(idf)}`;
  return svg("svg", { class: "chart", viewBox: "0 0 420 268", role: "img", "aria-label": description },
    ticks(highest).map((value) => [
      svg("path", { class: "grid", d: `M${LEFT} ${y(value)}H${RIGHT}` }),
      svg("text", { x: LEFT - 10, y: y(value) + 4, class: "end" }, value),
    ]),
    [...new Set(counts)].map((count) => svg("text", { x: x(count), y: BOTTOM + 18, class: "middle" }, compact(count))),
    svg("text", { x: LEFT - 10, y: 10, class: "end" }, "idf"),
    svg("text", { x: (LEFT + RIGHT) / 2, y: BOTTOM + 40, class: "middle" },
      `documents that hold the word${isLog ? " (log scale)" : ""}`),
    svg("path", { class: "wedge", d: `${line}V${BOTTOM}H${LEFT}Z` }),
    svg("path", { class: "curve", d: line }),
    svg("path", { class: "guide", d: `M${LEFT} ${y(idf)}H${x(df)}V${BOTTOM}` }),
    svg("circle", { class: "place", cx: x(df), cy: y(idf), r: 6 }),
    svg("text", { x: x(df) + (isNearTheEnd ? 16 : 10), y: y(idf) - 14, class: isNearTheEnd ? "strong end" : "strong" }, decimal(idf)));
}
