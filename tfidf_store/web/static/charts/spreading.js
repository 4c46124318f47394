// Places points in the unit square so that none hides another.

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const MOST_TRIES = 2000;

/** A function that stretches these values over the range from 0 to 1. */
function scaleOf(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return (value) => (most > least ? (value - least) / (most - least) : 0.5);
}

const clamp = (value) => Math.min(Math.max(value, 0), 1);

/** Spirals outward from `start` to a spot that is clear of the others. It never leaves the square. */
function freeSpot(start, others, [width, height]) {
  const isFree = (x, y) => others.every((other) => Math.hypot((other.x - x) / width, (other.y - y) / height) >= 1);
  for (let turn = 0; turn < MOST_TRIES; turn++) {
    const [distance, angle] = [Math.sqrt(turn) / 2, turn * GOLDEN_ANGLE];
    const x = clamp(start.x + width * distance * Math.cos(angle));
    const y = clamp(start.y + height * distance * Math.sin(angle));
    if (isFree(x, y)) return { x, y };
  }
  return start;
}

/** `room` is the width and height that each point wants to itself. */
export function spread(points, room) {
  const [scaleX, scaleY] = [scaleOf(points.map(({ x }) => x)), scaleOf(points.map(({ y }) => y))];
  const placed = [];
  for (const point of points) {
    placed.push({ ...point, ...freeSpot({ x: scaleX(point.x), y: scaleY(point.y) }, placed, room) });
  }
  return placed;
}
