"""Keeps an app's `sqlite3` adapters and converters away from our values. Both are global to the process."""

import re
import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

Values = Mapping[str, Any] | Sequence[Any]

_BOUND_TYPES = bool, int, float, str, bytes, bytearray, memoryview
_ADAPTER_KEYS = frozenset((each, sqlite3.PrepareProtocol) for each in _BOUND_TYPES)
_COLUMN_TYPES = frozenset({"BLOB", "BOOLEAN", "FLOAT", "INT", "INTEGER", "TEXT", "VARCHAR"})
_QUERY = re.compile(r"(?s)\s*(SELECT|WITH(?!.*\b(INSERT|UPDATE|DELETE)\b))")


class _AsItIs(NamedTuple):
    """The driver finds no adapter for this type, and binds what it returns without looking again."""

    value: object

    def __conform__(self, protocol: object) -> object:
        return self.value


def unadapted(values: Values) -> Values:
    """Return values that the driver binds as they are."""
    if _ADAPTER_KEYS.isdisjoint(sqlite3.adapters):
        return values
    if isinstance(values, Mapping):
        return dict(zip(values, unadapted(list(values.values())), strict=True))
    return [None if value is None else _AsItIs(value) for value in values]


def has_converters() -> bool:
    """Whether a connection with `detect_types` would convert some of our columns."""
    return not _COLUMN_TYPES.isdisjoint(sqlite3.converters)


class UnconvertedCursor:
    """Stands in for a cursor, and selects `+column`, which has the column's value but no declared type."""

    def __init__(self, cursor: sqlite3.Cursor) -> None:
        self._cursor = cursor

    def execute(self, text: str, values: Values = ()) -> sqlite3.Cursor:
        if _QUERY.match(text):
            columns = self._cursor.execute(f"SELECT * FROM ({text}) LIMIT 0", values).description
            names = [f"c{place}" for place in range(len(columns))]
            text = f"WITH plain({', '.join(names)}) AS ({text}) SELECT +{', +'.join(names)} FROM plain"
        return self._cursor.execute(text, values)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cursor, name)
