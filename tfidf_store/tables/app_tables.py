"""Reading an app's own tables. Its names are always quoted, and its values bound."""

import os
import sqlite3
from collections.abc import Sequence
from typing import Any

from tfidf_store.database.erasure import quoted
from tfidf_store.database.failures import error_code
from tfidf_store.database.sql import Row, Sql, column_of
from tfidf_store.errors import InvalidInputError, StoreError
from tfidf_store.tables.documents import is_storable_text
from tfidf_store.tables.followed import Source, value_from
from tfidf_store.tables.format import PREFIX

_TABLES = (
    "SELECT name, rootpage FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite%'"
)
_VALUE = "CASE typeof({0}) WHEN 'text' THEN CAST({0} AS BLOB) WHEN 'blob' THEN hex({0}) ELSE {0} END"
"""See `value_from`. An expression also gets past the converters of the app's connection."""


class RefusedError(InvalidInputError):
    """SQLite could not run a statement on the app's tables."""


def run(sql: Sql, statement: str, values: Sequence[Any] = ()) -> list[Row]:
    """What would be a sign of damage in our own tables is here the app's to mend."""
    try:
        return sql.run(statement, values)
    except StoreError as error:
        cause = error.__cause__
        is_refused = isinstance(cause, Exception) and error_code(cause) in (
            sqlite3.SQLITE_ERROR,
            sqlite3.SQLITE_TOOBIG,
        )
        if is_refused or isinstance(cause, sqlite3.ProgrammingError):
            raise RefusedError(str(cause).rstrip(".")) from error
        raise


def watched(source: Source) -> list[tuple[str, str | None]]:
    """Return each table that the documents depend on, with the column that holds their key."""
    return [(source.table, source.id), *source.also.items()]


def columns(sql: Sql, table: str) -> dict[str, Row]:
    """Return each column's name, type and whether it is generated, by its name in lower case."""
    rows = sql.run("SELECT name, type, hidden FROM pragma_table_xinfo(?, 'main')", [table])
    return {row[0].lower(): row for row in rows}


def require_sound(sql: Sql, source: Source) -> None:
    """Raise an error that names whatever the source needs and the database lacks."""
    try:
        for table, key in watched(source):
            own = [*source.text, source.title, *source.metadata] if table == source.table else []
            _require_columns(sql, table, [key] if source.select else [key, *own])
        if unwatched := _tables_read(sql, source) - {table.lower() for table, _ in watched(source)}:
            raise RefusedError(
                f"the select reads {min(unwatched)!r}, whose changes would go unseen; "
                "name it in also, with the column that holds the key, if it has one"
            )
    except RefusedError as error:
        advice = "" if ";" in str(error) else "; correct the select, or the names of its columns"
        raise InvalidInputError(f"cannot follow {source.table!r}: {error}{advice}") from error


def _require_columns(sql: Sql, table: str, names: list[str | None]) -> None:
    tables = {name: page for name, page in sql.run(_TABLES) if not name.lower().startswith(PREFIX)}
    pages = [page for name, page in tables.items() if name.lower() == table.lower()]
    if not pages:
        raise RefusedError(f"there is no table {table!r}; the app's tables are {', '.join(tables) or 'none'}")
    if not pages[0]:
        raise RefusedError(
            f"{table!r} is a view or a virtual table; follow a table, and use it in the select"
        )
    found = columns(sql, table)
    for name in names:
        if name is not None and name.lower() not in found:
            listed = ", ".join(row[0] for row in found.values())
            raise RefusedError(f"{table!r} has no column {name!r}; follow it with some of {listed}")


def _tables_read(sql: Sql, source: Source) -> set[str]:
    """The comment keeps the driver from reusing what it compiled under an older schema."""
    program = run(sql, f"EXPLAIN {_documents(source)} -- {os.urandom(8).hex()}")
    pages = {step[3] for step in program if step[1] in ("OpenRead", "ReopenIdx") and not step[4]}
    return {
        name.lower()
        for name, page in sql.run("SELECT tbl_name, rootpage FROM sqlite_master")
        if page in pages
    }


def keys(sql: Sql, source: Source) -> list[Any]:
    """Return every row's key, with "" for NULL as in the queue."""
    key, table = _column(source, source.id), quoted(source.table)
    found = column_of(run(sql, f"SELECT {_VALUE.format(key)} FROM main.{table} ORDER BY {key}"))
    return ["" if each is None else value_from(each) for each in found]


def rows(sql: Sql, source: Source, keys: list[Any]) -> list[Row]:
    """Return the key, title, texts and metadata of some rows. The title and the texts are bytes or None.

    SQLite moves a list of parameters into a select that groups its rows, as it would not a subquery.
    """
    key, marks, values = _column(source, source.id), ["?"] * len(keys), keys[:]
    for place, each in enumerate(keys):
        if type(each) is str and not is_storable_text(each):
            marks[place], values[place] = "CAST(? AS TEXT)", each.encode(errors="surrogateescape")
    found = run(sql, f"{_documents(source)} WHERE {key} IN ({','.join(marks)})", values)
    return found + run(sql, f"{_documents(source)} WHERE {key} IS NULL") if "" in keys else found


def _documents(source: Source) -> str:
    texts = [
        f"CAST({_column(source, name)} AS BLOB)" if name else "NULL" for name in (source.title, *source.text)
    ]
    key, *values = (_VALUE.format(_column(source, name)) for name in (source.id, *source.metadata))
    table = quoted(source.table)
    origin = f"({source.select}\n) AS {table}" if source.select else f"main.{table}"
    return f"SELECT {', '.join([key, *texts, *values])} FROM {origin}"


def _column(source: Source, name: str) -> str:
    """Without its table, SQLite would take the quoted name of a missing column for a string."""
    return f"{quoted(source.table)}.{quoted(name)}"
