// Places points in the unit square so that none hides another.

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const MOST_TRIES = 2000;

/** A function that stretches these values over the range from 0 to 1. */
function fitting(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return (value) => (most > least ? (value - least) / (most - least) : 0.5);
}

/** A point that comes within `width` and `height` of an earlier one spirals outward to the first free place. */
export function spread(points, [width, height]) {
  const [fitX, fitY] = [fitting(points.map(({ x }) => x)), fitting(points.map(({ y }) => y))];
  const placed = [];
  const isFree = (x, y) => Math.min(x, y) >= 0 && Math.max(x, y) <= 1
    && placed.every((other) => Math.hypot((other.x - x) / width, (other.y - y) / height) >= 1);
  for (const point of points) {
    const [homeX, homeY] = [fitX(point.x), fitY(point.y)];
    let [x, y] = [homeX, homeY];
    for (let turn = 1; turn < MOST_TRIES && !isFree(x, y); turn++) {
      const distance = Math.sqrt(turn) / 2;
      x = homeX + width * distance * Math.cos(turn * GOLDEN_ANGLE);
      y = homeY + height * distance * Math.sin(turn * GOLDEN_ANGLE);
    }
    placed.push({ ...point, x, y });
  }
  return placed;
}
