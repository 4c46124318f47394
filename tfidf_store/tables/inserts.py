"""Inserts many rows with one statement, which SQLite takes much sooner than one statement for each."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from tfidf_store.database.sql import Sql

_ROW_COUNTS = (500, 20, 1)
"""Few sizes of statement, so that they all stay prepared."""
_PARAMETER = re.compile(r":(\w+)")
_UNBOUND = {"collection": "0"}
"""The default collection is written into the statement, which spares a value in each row."""


def insert_rows(sql: Sql, statement: str, **columns: Sequence[Any]) -> None:
    """Run an INSERT of one row for many, given column by column. `:collection` is filled in."""
    total = max(map(len, columns.values()), default=0)
    if sql.collection:
        columns["collection"] = [sql.collection] * total
    # The driver is slow to bind None, so a column that holds nothing else is written as NULL.
    given = tuple([name for name, values in columns.items() if any(values) or values.count(None) < total])
    start = 0
    for row_count in _ROW_COUNTS:
        while start + row_count <= total:
            text, names = _repeated(statement, given, row_count)
            flat: list[Any] = [None] * (row_count * len(names))
            for place, name in enumerate(names):
                flat[place :: len(names)] = columns[name][start : start + row_count]
            sql.run(text, flat)
            start += row_count


@cache
def _repeated(statement: str, given: tuple[str, ...], row_count: int) -> tuple[str, list[str]]:
    """Return the statement with so many rows of values, and the columns that each row binds, in order."""
    head, row = statement.split("VALUES")
    names = [name for name in _PARAMETER.findall(row) if name in given]
    assert set(given) <= {*names, "collection"}, "the table lacks one of the columns"
    row = _PARAMETER.sub(lambda found: "?" if found[1] in given else _UNBOUND.get(found[1], "NULL"), row)
    return "VALUES".join([head, ",".join([row] * row_count)]), names
