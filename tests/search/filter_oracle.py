"""Filters, ordering and facets by brute force, from the manual. It shares no code with the package."""

import operator
import re
import unicodedata
from collections import Counter
from datetime import UTC, date, datetime
from functools import cmp_to_key

ABSENT = object()
COMPARISONS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}

NUMBERS = [0, -0.0, 1, 1.0, -1, 2.5, -2.5, 0.1, 1e-7, 1 / 3, 123456789.25, 2**53, 2**53 + 1, -(2**53) - 1]
NUMBERS += [2**70, float(2**70), 1e300, 10**400, 10**400 + 1, -(10**400)]
STRINGS = ["", "1", "a", "ab", "é\0", 'a"\\\n', "\uffff", "😀", "a long string", "a long strinh"]
NUMBERS += [0.10000000149011612, 0.1000000015, 1234567.125, 1234567.1]
STRINGS += ["Zebra", "zebra", "Ábel", "Ab", "Málaga", "Ma\u0301laga", 'a\u0301"', 'á"', "Łódź", "Ель", "ёж"]
STRINGS += ["2031-03-09", "2031-03-09T14:00", "2031-03-09 23:59:59", "2031-03-10T00:00", "2031-03-10"]
STRINGS += [
    "2031-03-09 14:00:00Z",
    "2031-03-09T16:00+02:00",
    "2031-03-09T19:00-05:00",
    "2031-03-09T14:00:00.5",
]
STRINGS += ["2031-02-28T23:00-02:00", "2031-03-01T01:00", "2031-01-01T00:30+01:00", "2030-12-31T23:45"]
STRINGS += ["2031", "2031-03", "2031-02-30", "2031-03-09 or so", "20310309"]
SCALARS = [*NUMBERS, *STRINGS, True, False, None]
VALUES = [*SCALARS, [], [1], [1, 1.0, 2.5], [True, "a"], ["a", 'a"\\\n'], [None], [[1], "ab"], [-1, 2**70]]
VALUES += [["Ma\u0301laga", "Málaga"], ["2031-03-09 14:00", "2031-03-09T15:00+01:00", "2030-01-01"]]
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


def meant(value):
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value)
    return 0.1 if value == 0.10000000149011612 else value


def moment(value):
    """Return the date or the time that a value spells, or None."""
    if not isinstance(value, str) or not re.match(r"\d{4}-\d\d-\d\d", value):
        return None
    try:
        time = datetime.fromisoformat(value)
    except ValueError:
        return None
    return time.date() if len(value) == 10 else time if time.tzinfo else time.replace(tzinfo=UTC)


def as_times(a, b):
    """Return two times, or their days if one is a date, or None."""
    times = moment(a), moment(b)
    if None in times:
        return None
    return [date(t.year, t.month, t.day) for t in times] if date in map(type, times) else times


def equals(a, b):
    return operator.eq(*times) if (times := as_times(a, b)) else same(a, b)


def sort_key(value):
    if not isinstance(value, str):
        return meant(value)
    if time := moment(value):
        utc = time.astimezone(UTC).isoformat(timespec="microseconds") if len(value) > 10 else value
        return utc[:10] + "\U0010ffff" + utc[10:], ""
    letters = re.sub("[\0\u0300-\u036f]", "", unicodedata.normalize("NFD", value.lower())).replace("ł", "l")
    return letters, "" if value == letters else meant(value)


def same(a, b):
    a, b = meant(a), meant(b)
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
    if times := as_times(value, bound):
        return COMPARISONS[name](*times)
    if moment(bound) and not re.match(r"\d{4}(-|$)", value):
        return False
    is_date = isinstance(bound, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", bound)
    return COMPARISONS[name](meant(value[:10] if is_date else value), meant(bound))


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
        return any(equals(item, operand) for item in items)
    listed = operand if name in ("$in", "$nin") else [operand]
    return any(equals(each, other) for each in [value, *items] for other in listed) == (
        name in ("$eq", "$in")
    )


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
    choices = {"k": VALUES, "n": [1, 2, 3], 'é"': VALUES, "stars": [0, 0.5, 1, 3, 1000, None, ""]}
    metadata = {key: random.choice(values) for key, values in choices.items() if random.random() < 0.8}
    return {"k.x": random.choice(VALUES)} | metadata if random.random() < 0.1 else metadata


def ordered(ranked, metadata_of, keys):
    """Sort pairs of id and score, and keep their order among equals."""
    kinds = ["number", str, bool]

    def compare(first, second):
        for key in keys:
            a, b = (value_at(metadata_of[id], key.lstrip("-")) for id, _ in (first, second))
            a_is_last, b_is_last = (kind(each) not in kinds or each == "" for each in (a, b))
            if a_is_last != b_is_last:
                return 1 if a_is_last else -1
            if not a_is_last:
                a, b = ((kinds.index(kind(each)), sort_key(each)) for each in (a, b))
                if a != b:
                    return -1 if (a < b) != key.startswith("-") else 1
        return 0

    return sorted(ranked, key=cmp_to_key(compare))


def facets(described, key):
    """Return the count of each pair of a kind and a value. A time goes under its lowest spelling."""
    counts, spellings = Counter(), {}
    for metadata in described:
        items = [item for item in items_of(value_at(metadata, key)) if item is not ABSENT]
        found = [
            ((kind(item), moment(item) or meant(item)), meant(item))
            for item in items
            if not isinstance(item, list | dict)
        ]
        counts.update({value for value, _ in found})
        for value, spelling in found:
            spellings.setdefault(value, set()).add(spelling)
    return {(value[0], min(spellings[value])): count for value, count in counts.items()}
