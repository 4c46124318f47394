"""Filters, ordering and facets by brute force, from the manual. It shares no code with the package."""

import operator
import re
from collections import Counter
from functools import cmp_to_key

ABSENT = object()
COMPARISONS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}

NUMBERS = [0, -0.0, 1, 1.0, -1, 2.5, -2.5, 0.1, 1e-7, 1 / 3, 123456789.25, 2**53, 2**53 + 1, -(2**53) - 1]
NUMBERS += [2**70, float(2**70), 1e300, 10**400, 10**400 + 1, -(10**400)]
STRINGS = ["", "1", "a", "ab", "é\0", 'a"\\\n', "\uffff", "😀", "a long string", "a long strinh"]
STRINGS += ["2031-03-09", "2031-03-09T14:00", "2031-03-09 23:59:59", "2031-03-10T00:00"]
SCALARS = [*NUMBERS, *STRINGS, True, False, None]
VALUES = [*SCALARS, [], [1], [1, 1.0, 2.5], [True, "a"], ["a", 'a"\\\n'], [None], [[1], "ab"], [-1, 2**70]]
VALUES += [
    {},
    {"x": 1},
    {"x": True},
    {"y": 2, "x": ["a"]},
    {"x": ["a"], "y": 2.0},
    [{"x": "a"}, {"x": [1]}, 0],
]
KEYS = ["k", "n", "k.x", 'é"']


def kind(value):
    return "number" if type(value) in (int, float) else type(value)


def same(a, b):
    if kind(a) != kind(b):
        return False
    if isinstance(a, list):
        return len(a) == len(b) and all(map(same, a, b))
    return a.keys() == b.keys() and all(same(a[key], b[key]) for key in a) if isinstance(a, dict) else a == b


def items_of(value):
    return value if isinstance(value, list) else [value]


def value_at(metadata, key):
    """A key has one dot at most."""
    if key in metadata or "." not in key:
        return metadata.get(key, ABSENT)
    outer, inner = key.split(".")
    value = metadata.get(outer)
    found = [each[inner] for each in items_of(value) if isinstance(each, dict) and inner in each]
    if not found:
        return ABSENT
    return [item for each in found for item in items_of(each)] if isinstance(value, list) else found[0]


def compares(name, value, bound):
    if kind(value) != kind(bound):
        return False
    is_date = isinstance(bound, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", bound)
    return COMPARISONS[name](value[:10] if is_date else value, bound)


def passes(where, metadata):
    [(key, condition)] = where.items()
    if key in ("$and", "$or"):
        return (all if key == "$and" else any)(passes(part, metadata) for part in condition)
    if key == "$not":
        return not passes(condition, metadata)
    value = value_at(metadata, key)
    items = value if isinstance(value, list) else []
    [(name, operand)] = condition.items()
    if name in COMPARISONS:
        return any(compares(name, each, operand) for each in [value, *items])
    if name == "$exists":
        return (value is not ABSENT) == operand
    if name == "$contains":
        return any(same(item, operand) for item in items)
    listed = operand if name in ("$in", "$nin") else [operand]
    return any(same(each, other) for each in [value, *items] for other in listed) == (name in ("$eq", "$in"))


def random_filter(random, depth=2):
    if depth and random.random() < 0.4:
        name = random.choice(["$and", "$or", "$not"])
        parts = [
            random_filter(random, depth - 1) for _ in range(1 if name == "$not" else random.randrange(4))
        ]
        return {name: parts[0] if name == "$not" else parts}
    names, operand = random.choice(
        [
            (["$eq", "$ne", "$contains"], random.choice(VALUES)),
            (["$in", "$nin"], random.sample(VALUES, random.choice([0, 1, 9]))),
            (list(COMPARISONS), random.choice(NUMBERS + STRINGS)),
            (["$exists"], random.random() < 0.5),
        ]
    )
    return {random.choice(KEYS): {random.choice(names): operand}}


def random_metadata(random):
    choices = {"k": VALUES, "n": [1, 2, 3], 'é"': VALUES, "stars": [0, 0.5, 1, 3, 1000, None]}
    metadata = {key: random.choice(values) for key, values in choices.items() if random.random() < 0.8}
    return {"k.x": random.choice(VALUES)} | metadata if random.random() < 0.1 else metadata


def ordered(ranked, metadata_of, keys):
    """Sort pairs of id and score, and keep their order among equals."""
    kinds = ["number", str, bool]

    def compare(first, second):
        for key in keys:
            a, b = (value_at(metadata_of[id], key.lstrip("-")) for id, _ in (first, second))
            a_is_last, b_is_last = kind(a) not in kinds, kind(b) not in kinds
            if a_is_last != b_is_last:
                return 1 if a_is_last else -1
            if not a_is_last and not same(a, b):
                is_lower = (kinds.index(kind(a)), a) < (kinds.index(kind(b)), b)
                return -1 if is_lower != key.startswith("-") else 1
        return 0

    return sorted(ranked, key=cmp_to_key(compare))


def facets(described, key):
    """Return the count of each pair of a kind and a value."""
    return Counter(
        pair
        for metadata in described
        for pair in {
            (kind(item), item)
            for item in items_of(value_at(metadata, key))
            if item is not ABSENT and not isinstance(item, list | dict)
        }
    )
