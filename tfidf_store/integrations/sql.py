"""Search from SQL, through functions that return JSON for `json_each`."""

import json
import logging
import os
import sqlite3
import sys
from collections.abc import Callable, Generator
from contextlib import closing
from pathlib import Path
from typing import Any

from tfidf_store import InvalidInputError, Store, StoreError
from tfidf_store.integrations.rows import in_transaction_of

_STEPS_BETWEEN_SIGNALS = 100_000


def install(store: Store, connection: Any) -> None:
    """Add `tfidf_search(query [, options])` and `tfidf_postings(token)` to a SQLite driver's connection."""
    _install(store, connection, logging.getLogger("tfidf_store").error)


def _install(store: Store, connection: Any, on_error: Callable[[StoreError], None]) -> None:
    def add(name: str, count: int, function: Callable[..., object]) -> None:
        def call(text: object, *options: object) -> str:
            try:
                seen = _for_statement(store, connection)
                return json.dumps({} if text is None else function(seen, str(text), *options))
            except StoreError as error:
                on_error(error)  # The driver replaces it with "user-defined function raised exception".
                raise

        connection.create_function(name, count, call)

    if not hasattr(connection, "create_function"):
        raise InvalidInputError(f"install takes a sqlite3 connection, not {type(connection).__name__}")
    add("tfidf_search", 1, _scores)
    add("tfidf_search", 2, _scores)
    add("tfidf_postings", 1, Store.postings)


def _for_statement(store: Store, connection: Any) -> Store:
    """A search may apply a followed table's changes, which the running statement would block on any other
    connection. Inside a statement that writes it can apply none, so `DELETE ... NOT IN` would lose rows.
    """
    if not isinstance(connection, sqlite3.Connection):
        return store
    if not _is_writing(connection):
        return in_transaction_of(store, connection)
    # A transaction of ours must not begin inside a statement that writes and autocommits.
    seen = in_transaction_of(store, connection) if connection.in_transaction else store
    if (table := seen.follows) and seen.stats().pending:
        raise InvalidInputError(
            f"a statement that writes cannot search while changed rows of {table!r} wait to be indexed; "
            "call store.using(connection).sync() before it"
        )
    return seen


def _is_writing(connection: sqlite3.Connection) -> bool:
    """SQLite refuses a savepoint inside a statement that writes."""
    try:
        connection.execute("SAVEPOINT tfidf_probe")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return True
    connection.execute("RELEASE tfidf_probe")
    return False


def _scores(store: Store, query: str, options: Any = "{}") -> dict[str, float]:
    try:
        chosen = {"limit": sys.maxsize, **json.loads(options)}
    except (TypeError, ValueError):
        raise InvalidInputError(
            """tfidf_search's options are a JSON object, as in '{"limit": 5}'"""
        ) from None
    return store.scores(query, **chosen)


def read(store: Store, path: str, statement: str) -> Generator[tuple[Any, ...], None, None]:
    """Yield a statement's column names and then its rows. It can change no file."""
    causes: list[StoreError] = []
    if store.follows:
        len(store)  # Like any read, this applies the table's changes, which the statement could not.
    # As a store does, read without side files where they cannot be made and no writer has any.
    can_write = all(os.access(each, os.W_OK) for each in (path, os.path.dirname(path)))
    is_frozen = not can_write and not any(os.path.exists(f"{path}-{end}") for end in ("wal", "journal"))
    uri = f"{Path(path).as_uri()}?mode=ro&immutable={int(is_frozen)}"
    try:
        with closing(sqlite3.connect(uri, uri=True, timeout=30, isolation_level=None)) as connection:
            _install(store, connection, causes.append)
            connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # ATTACH and VACUUM INTO make files.
            connection.set_progress_handler(lambda: 0, _STEPS_BETWEEN_SIGNALS)
            connection.execute("PRAGMA query_only = ON")
            connection.execute("BEGIN")  # The functions then see the statement's own snapshot.
            cursor = connection.execute(statement)
            yield tuple(column[0] for column in cursor.description or ())
            yield from cursor
    except (sqlite3.Error, UnicodeEncodeError) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT:
            raise KeyboardInterrupt from None
        raise causes[0] if causes else InvalidInputError(f"cannot run the statement: {error}") from error
