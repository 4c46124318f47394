"""Many documents at once, column by column. SQLite joins each column's values, and needs no GIL for that."""

import json
from typing import Any, NamedTuple

from tfidf_store.database.sql import Row, Sql, column_of
from tfidf_store.kernel import Packed, integers_in
from tfidf_store.tables.compiled import scans as statements


class Outline(NamedTuple):
    """What a range of documents holds."""

    low: int
    high: int
    doc_count: int
    sizes: dict[str, int]
    """The bytes in each column that is not NULL throughout."""


class Columns(NamedTuple):
    numbers: Any
    checksums: Any
    metadata_checksums: Any
    values: dict[str, Packed]
    """The outline's columns, with numbers as their digits, and NULL and 0 as nothing."""
    unreadable: int | None
    """The place of a document that has a value of the wrong type, whose column is then left out."""


def outline_after(sql: Sql, number: int, doc_count: int) -> Outline:
    """Describe the next documents, up to so many."""
    [(found, high, sizes)] = sql.rows(statements.OUTLINE, number=number, count=doc_count)
    in_use = {name: size for name, size in json.loads(sizes).items() if size is not None}
    return Outline(number + 1, high, found, in_use)


def columns_of(sql: Sql, outline: Outline) -> Columns:
    def select(*expressions: str) -> list[Any]:
        listed = ", ".join(f"CAST({each} AS BLOB)" for each in expressions)
        return sql.rows(f"SELECT {listed} FROM ({statements.BETWEEN})", low=outline.low, high=outline.high)

    integers = ["number", "checksum", "json_checksum", *(f"{name}_size" for name in outline.sizes)]
    [row] = select(
        *(f"json_group_array({name})" for name in integers),
        *(f"group_concat({name}, '')" for name in outline.sizes),
    )
    values, unreadable = {}, None
    for name, listed, data in zip(outline.sizes, row[3 : len(integers)], row[len(integers) :], strict=True):
        if b"null" in listed:
            unreadable = json.loads(listed).index(None)
            continue
        if len(data or b"") < outline.sizes[name]:  # An old SQLite ends the joined values at a NUL.
            data = b"".join(filter(None, column_of(select(name))))
        values[name] = Packed(data or b"", integers_in(listed))
    numbers, checksums, metadata_checksums = map(integers_in, row[:3])
    return Columns(numbers, checksums, metadata_checksums, values, unreadable)


def metadata_count(sql: Sql) -> int:
    total: int = sql.rows(statements.METADATA_COUNT)[0][0]
    return total


def logged_tokens(sql: Sql, after: int) -> list[Row]:
    """Return the stream and the list of tokens of each later log entry that adds a document."""
    return sql.rows(statements.LOGGED_TOKENS, after=after)
