"""Opening, keeping and closing one connection to a file that we own."""

import sqlite3
from contextlib import ExitStack, closing, suppress

from tfidf_store.database.failures import translated
from tfidf_store.database.sql import SMALL_CACHE_PAGES, Sql
from tfidf_store.errors import StoreError

WAL_BYTES = 4 << 20
_PRAGMAS = (
    "synchronous = EXTRA",  # In WAL mode this is FULL. With a rollback journal it also syncs its removal.
    "fullfsync = ON",  # On macOS a plain fsync stops at the drive's cache.
    "wal_autocheckpoint = 0",
    f"journal_size_limit = {WAL_BYTES}",
    f"cache_size = {SMALL_CACHE_PAGES}",
    "secure_delete = FAST",
)
_URI_ESCAPES = str.maketrans({"%": "%25", "?": "%3F", "#": "%23"})


def open_connection(file: str, options: str, timeout: float) -> Sql:
    uri = _uri(file, options)
    try:
        driver = sqlite3.connect(
            uri, uri=True, timeout=0, isolation_level=None, check_same_thread=False, cached_statements=256
        )
    except sqlite3.Error as error:
        raise translated(error) from error
    sql = Sql(driver, timeout)
    try:
        for pragma in _PRAGMAS:
            sql.run(f"PRAGMA {pragma}")
    except BaseException:
        driver.close()
        raise
    return sql


def close_sparing_wal(sql: Sql, file: str) -> None:
    """The last connection to close deletes the WAL, now another process's, unless it is read-only."""
    with ExitStack() as stack:
        with suppress(sqlite3.Error):
            last = stack.enter_context(closing(sqlite3.connect(_uri(file, "mode=ro"), uri=True)))
            last.execute("PRAGMA schema_version")
        sql.driver.close()


def make_way_for_litestream(sql: Sql) -> bool:
    """Return whether a connection to a replica may stay open. `litestream restore -f` keeps a `-txid` file.

    It locks the replica to write pages into it, which even an idle connection in WAL mode would prevent. And
    it does not always advance the counter by which SQLite knows that its cached pages are out of date.
    """
    with suppress(StoreError), sql.without_waiting():
        sql.run("PRAGMA shrink_memory")
        return sql.run("PRAGMA journal_mode") != [("wal",)]
    return False


def _uri(file: str, options: str) -> str:
    return f"file:{file.translate(_URI_ESCAPES)}?{options}"
