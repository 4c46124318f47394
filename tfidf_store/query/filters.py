"""From a `where` mapping to a tree of conditions, which is hashable and so can key a cache."""

import math
from collections.abc import Hashable, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

from tfidf_store.errors import InvalidInputError

MAX_FILTER_DEPTH = 32
MAX_FILTER_CONDITIONS = 10_000
MAX_FILTER_VALUES = 1_000_000

OWN_FIELDS = ("$id", "$source")
RANGES = ("$gt", "$gte", "$lt", "$lte")
_OPERATORS = ("$eq", "$ne", *RANGES, "$in", "$nin", "$contains", "$exists", "$not")
_LISTS = (list, tuple, set, frozenset)


class Test(NamedTuple):
    """One question about one field: `$in`, `$contains`, `$exists` or a range."""

    field: str
    operator: str
    operand: Any = None


class Group(NamedTuple):
    """`$and`, `$or`, or `$not` with one part."""

    operator: str
    parts: tuple["Test | Group", ...]


Filter = Test | Group


def value_key(value: Any, depth: int = 0) -> Hashable:
    """Return a key that is equal only for equal JSON values. Python alone takes True for 1."""
    if type(value) is str or type(value) is int:
        return value
    if value is None or isinstance(value, bool):
        return ("constant", value)
    _check_depth(depth)
    if isinstance(value, list | tuple):
        return ("list", tuple(value_key(item, depth + 1) for item in value))
    if isinstance(value, Mapping):
        return ("object", frozenset((key, value_key(item, depth + 1)) for key, item in value.items()))
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real) and not math.isnan(value):
        return float(value)
    raise InvalidInputError(f"the filter's value {value!r} is not JSON; use a string, number, bool or None")


def field_name(field: object) -> str:
    """Return a metadata path, or `$id` or `$source`."""
    if not isinstance(field, str):
        raise InvalidInputError(f"a metadata key must be a string, not {field!r}")
    if field.startswith("$") and field not in OWN_FIELDS:
        raise InvalidInputError(
            f"unknown operator {field!r}; in a key's place go $and, $or, $not, {', '.join(OWN_FIELDS)}"
        )
    return field


def parse_filter(where: object, *, allow_empty: bool = True) -> Filter:
    """Return the conditions of a filter. An empty one holds for everything, where that is allowed."""
    return _Parser(allow_empty).conditions(where, 0)


class _Parser:
    def __init__(self, allow_empty: bool) -> None:
        self._allow_empty = allow_empty
        self._conditions = self._values = 0

    def conditions(self, where: object, depth: int) -> Filter:
        if type(where) is not dict and not isinstance(where, Mapping):
            raise InvalidInputError(f"a filter must be a mapping such as {{'year': 2024}}, not {where!r:.60}")
        _check_depth(depth)
        return self._group("$and", [self._entry(key, value, depth + 1) for key, value in where.items()])

    def _entry(self, key: object, value: object, depth: int) -> Filter:
        if key == "$not":
            return Group("$not", (self.conditions(value, depth),))
        if key == "$and" or key == "$or":
            if not isinstance(value, list | tuple):
                raise InvalidInputError(f"{key} takes a list of filters, not {value!r:.60}")
            return self._group(str(key), [self.conditions(part, depth) for part in value])
        return self._about(field_name(key), value, depth)

    def _about(self, field: str, value: Any, depth: int) -> Filter:
        _check_depth(depth)
        self._conditions += 1
        if self._conditions > MAX_FILTER_CONDITIONS:
            raise InvalidInputError(f"the filter has over {MAX_FILTER_CONDITIONS:,} conditions; use $in")
        if type(value) in (str, int) or not isinstance(value, Mapping):
            return self._test(field, "$eq", value, depth)
        if not value:
            raise InvalidInputError(f"the condition on {field!r} is empty; give a value or an operator")
        if not any(str(key).startswith("$") for key in value):
            return self._test(field, "$eq", value, depth)
        return self._group("$and", [self._test(field, name, item, depth) for name, item in value.items()])

    def _test(self, field: str, operator: str, operand: Any, depth: int) -> Filter:
        match operator:
            case "$eq":
                return Test(field, "$in", frozenset([value_key(operand)]))
            case "$in":
                return Test(field, "$in", self._keys(operand))
            case "$ne" | "$nin":
                return Group(
                    "$not", (self._test(field, "$eq" if operator == "$ne" else "$in", operand, depth),)
                )
            case "$not":
                return Group("$not", (self._about(field, operand, depth + 1),))
            case "$contains":
                return Test(field, operator, value_key(operand))
            case "$exists":
                if not isinstance(operand, bool):
                    raise InvalidInputError(f"$exists takes true or false, not {operand!r:.60}")
                return Test(field, operator) if operand else Group("$not", (Test(field, operator),))
        if operator not in RANGES:
            raise InvalidInputError(f"unknown operator {operator!r}; choose one of {' '.join(_OPERATORS)}")
        if isinstance(bound := value_key(operand), tuple):
            raise InvalidInputError(f"{operator} takes a number or a string, not {operand!r:.60}")
        return Test(field, operator, bound)

    def _keys(self, values: Any) -> frozenset[Hashable]:
        if not isinstance(values, _LISTS):
            raise InvalidInputError(f"$in and $nin take a list of values, not {values!r:.60}")
        self._values += len(values)
        if self._values > MAX_FILTER_VALUES:
            raise InvalidInputError(f"the filter lists over {MAX_FILTER_VALUES:,} values; split it")
        are_own_keys = set(map(type, values)) <= {str, int}
        return frozenset(values if are_own_keys else map(value_key, values))

    def _group(self, operator: str, parts: list[Filter]) -> Filter:
        if not parts and not self._allow_empty:
            raise InvalidInputError("the filter has an empty condition; say which documents to remove")
        return parts[0] if len(parts) == 1 else Group(operator, tuple(parts))


def _check_depth(depth: int) -> None:
    if depth > MAX_FILTER_DEPTH:
        raise InvalidInputError(f"the filter is nested over {MAX_FILTER_DEPTH} deep; flatten it")
