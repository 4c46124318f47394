// The facets that are chosen. They are a filter in the address, with one condition for each key.

// A facet counts a list under each of its items, so a choice must pass both a value and a list that holds it.
const conditionFor = (key, value) => ({ $or: [{ [key]: { $eq: value } }, { [key]: { $contains: value } }] });

/** A condition that no facet has made, as in an address typed by hand, has no key. */
function described(condition) {
  const [key, test] = Object.entries(condition?.$or?.[0] ?? {})[0] ?? [];
  const isChoice = JSON.stringify(condition) === JSON.stringify(conditionFor(key, test?.$eq));
  return isChoice ? { condition, key, value: test.$eq } : { condition };
}

/** Each has its `condition`, and a `key` and a `value`. */
export function choicesIn(where) {
  const filter = where ? JSON.parse(where) : { $and: [] };
  const isOnlyAnd = Object.keys(filter).join() === "$and";
  return (isOnlyAnd ? filter.$and : [filter]).map(described);
}

export function filterOf(choices) {
  return choices.length ? JSON.stringify({ $and: choices.map((choice) => choice.condition) }) : null;
}

export function without(choices, key) {
  return choices.filter((choice) => choice.key !== key);
}

export function switchedTo(choices, key, value) {
  return [...without(choices, key), described(conditionFor(key, value))];
}
