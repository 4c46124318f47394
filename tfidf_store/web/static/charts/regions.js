// Names the regions of a map by the keywords that their documents share.

const RADIUS = 0.09;
const FEWEST_DOCUMENTS = 3;
const MOST_REGIONS = 16;
const [NAME_WIDTH, NAME_HEIGHT] = [0.28, 0.07];

const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
const overlap = (a, b) => Math.abs(a.x - b.x) < NAME_WIDTH && Math.abs(a.y - b.y) < NAME_HEIGHT;

/** The size and centre of the largest cluster of a word's dots. */
function region([word, dots]) {
  const around = (centre) => dots.filter((dot) => Math.hypot(dot.x - centre.x, dot.y - centre.y) < RADIUS);
  const cluster = dots.map(around).reduce((most, each) => (each.length > most.length ? each : most));
  return { word, size: cluster.length, x: mean(cluster.map((dot) => dot.x)), y: mean(cluster.map((dot) => dot.y)) };
}

export function regions(dots) {
  const uses = dots.flatMap(({ x, y, keywords }) => keywords.map((word) => ({ word, x, y })));
  const largestFirst = [...Map.groupBy(uses, (use) => use.word)].map(region).sort((a, b) => b.size - a.size);
  const named = [];
  for (const each of largestFirst) {
    if (each.size >= FEWEST_DOCUMENTS && !named.some((other) => overlap(each, other))) named.push(each);
  }
  return named.slice(0, MOST_REGIONS);
}
