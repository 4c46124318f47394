"""From a `where` mapping to a tree of conditions, which is hashable and so can key a cache."""

import posixpath
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from tfidf_store.errors import InvalidInputError
from tfidf_store.query.bounds import EVERY_KEY, ID_FIELDS, RANGES, bound_key, keys_at, shown, span_of
from tfidf_store.query.keys import STRING, key_of
from tfidf_store.values import as_id, is_uuid

MAX_FILTER_DEPTH = 32
MAX_FILTER_CONDITIONS = 10_000
MAX_FILTER_VALUES = 1_000_000

OWN_FIELDS = ("$id", "$source", "$folder", "$type", "$modified")
_OPERATORS = ("$eq", "$ne", *RANGES, "$in", "$nin", "$contains", "$exists", "$not")
_LISTS = (list, tuple, set, frozenset)


class Test(NamedTuple):
    """One question about one field's value, or about any of its items."""

    field: str
    operator: str
    """`$in` and `$contains` have a set of strings, and of the keys of other values. `$between` has a span."""
    operand: Any


class Group(NamedTuple):
    """`$and`, `$or`, or `$not` with one part."""

    operator: str
    parts: tuple["Test | Group", ...]


Filter = Test | Group


def field_name(field: object) -> str:
    """Return a metadata path, or one of a document's own fields."""
    if not isinstance(field, str):
        raise InvalidInputError(f"a metadata key must be a string, not {shown(field)}")
    if field.startswith("$") and field not in OWN_FIELDS:
        raise InvalidInputError(
            f"unknown operator {field!r}; in a key's place go $and, $or, $not, {', '.join(OWN_FIELDS)}"
        )
    return field


def parse_filter(where: object, *, allow_empty: bool = True) -> Filter:
    """Return the conditions of a filter. An empty one holds for everything, where that is allowed."""
    if type(where) is dict and len(where) == 1:  # The commonest filter, which every search would feel.
        [(field, value)] = where.items()
        if type(value) in (str, int) and type(field) is str and field[:1] != "$":
            return Test(field, "$in", frozenset([value if type(value) is str else key_of(value)]))
    return _Parser(allow_empty).conditions(where, 0)


def tests_in(where: Filter) -> Iterator[Test]:
    if isinstance(where, Test):
        yield where
    else:
        for part in where.parts:
            yield from tests_in(part)


class _Parser:
    def __init__(self, allow_empty: bool) -> None:
        self._allow_empty = allow_empty
        self._conditions = self._values = 0

    def conditions(self, where: object, depth: int) -> Filter:
        if type(where) is not dict and not isinstance(where, Mapping):
            raise InvalidInputError(
                f"a filter must be a mapping such as {{'year': 2024}}, not {shown(where)}"
            )
        _check_depth(depth)
        return self._group("$and", [self._entry(key, value, depth + 1) for key, value in where.items()])

    def _entry(self, key: object, value: object, depth: int) -> Filter:
        if key == "$not":
            return Group("$not", (self.conditions(value, depth),))
        if key == "$and" or key == "$or":
            if not isinstance(value, list | tuple):
                raise InvalidInputError(f"{key} takes a list of filters, not {shown(value)}")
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
            case "$eq" if field == "$modified":
                return Test(field, "$between", keys_at(field, operand))
            case "$eq" | "$contains":
                return Test(field, "$in" if operator == "$eq" else operator, _members(field, [operand]))
            case "$in" if field == "$modified":
                return Group("$or", tuple(self._about(field, each, depth) for each in self._listed(operand)))
            case "$in":
                return Test(field, "$in", _members(field, self._listed(operand)))
            case "$ne" | "$nin":
                return Group(
                    "$not", (self._test(field, "$eq" if operator == "$ne" else "$in", operand, depth),)
                )
            case "$not":
                return Group("$not", (self._about(field, operand, depth + 1),))
            case "$exists":
                if not isinstance(operand, bool):
                    raise InvalidInputError(f"$exists takes true or false, not {shown(operand)}")
                exists = Test(field, "$between", EVERY_KEY)
                return exists if operand else Group("$not", (exists,))
        if operator not in RANGES:
            raise InvalidInputError(f"unknown operator {operator!r}; choose one of {' '.join(_OPERATORS)}")
        return Test(field, "$between", span_of(field, operator, operand))

    def _listed(self, values: Any) -> Any:
        if not isinstance(values, _LISTS) and getattr(values, "ndim", None) != 1:  # An array will do.
            raise InvalidInputError(f"$in and $nin take a list of values, not {shown(values)}")
        self._values += len(values)
        if self._values > MAX_FILTER_VALUES:
            raise InvalidInputError(f"the filter lists over {MAX_FILTER_VALUES:,} values; split it")
        return values

    def _group(self, operator: str, parts: list[Filter]) -> Filter:
        if not parts and not self._allow_empty:
            raise InvalidInputError("the filter has an empty condition; say which documents to remove")
        return parts[0] if len(parts) == 1 else Group(operator, tuple(parts))


def _members(field: str, values: Any) -> frozenset[str | bytes]:
    are_strings = set(map(type, values)) <= {str}
    if field in ID_FIELDS and not are_strings:
        # SQLAlchemy and Django keep a UUID in SQLite without its hyphens, so a followed row has that id.
        values = [*map(as_id, values), *(each.hex for each in values if is_uuid(each))]
        are_strings = set(map(type, values)) <= {str}
    if field == "$type":
        values = [each.lower().lstrip(".") if isinstance(each, str) else each for each in values]
    elif field == "$folder":
        values = [posixpath.normpath(each) if isinstance(each, str) and each else each for each in values]
    if are_strings:  # A long list of ids is not worth encoding.
        return frozenset(values)
    keys = (bound_key(field, each) for each in values)
    return frozenset(key[1:].decode("utf-8", "surrogatepass") if key[:1] == STRING else key for key in keys)


def _check_depth(depth: int) -> None:
    if depth > MAX_FILTER_DEPTH:
        raise InvalidInputError(f"the filter is nested over {MAX_FILTER_DEPTH} deep; flatten it")
