"""Runs SQL on the driver's connection, and turns its errors into ours."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NoReturn, TypeVar, cast

from tfidf_store.database import interrupts
from tfidf_store.database.failures import DRIVER_ERRORS, error_code, inherited_transaction, translated
from tfidf_store.database.unconverted import UnconvertedCursor, Values, has_converters, unadapted
from tfidf_store.errors import CorruptStoreError

Row = tuple[Any, ...]
Cursor = sqlite3.Cursor
Result = TypeVar("Result")

POLL_SECONDS = 0.001

# A connection takes this memory only as it reads. A large write gets more.
SMALL_CACHE_PAGES = 1500
LARGE_CACHE_KIB = 32 << 10

to_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


class Sql:
    """One driver connection. Results are read to their end, so no cursor pins a snapshot by accident."""

    def __init__(self, driver: sqlite3.Connection, timeout: float, *, is_borrowed: bool = False) -> None:
        self.driver = driver
        self.collection = 0
        """The number of the collection at hand, which any statement may ask for as `:collection`."""
        self._timeout = timeout
        self._is_borrowed = is_borrowed
        self._cursor = self.cursor()
        self._interruptions = [] if is_borrowed else interrupts.listen(driver)

    def rows(self, statement: str, **values: Any) -> list[Row]:
        """Run a statement and return its rows."""
        values["collection"] = self.collection
        return self.run(statement, values)

    def rows_for(self, statement: str, values: Sequence[int] | Sequence[str]) -> list[Row]:
        """Run a statement whose one parameter is `LISTED`. Several values go as JSON.

        An outer join from `LISTED` keeps their order, and spares SQLite a temporary table.
        """
        if len(values) == 1 and type(values[0]) in (int, str):
            return self.rows(_for_one(statement), listed=values[0])
        try:
            listed = to_json(values)
        except (TypeError, ValueError) as error:  # Only a value that was read from the file can be unfit.
            raise CorruptStoreError("a stored name or number has the wrong type") from error
        return self.rows(statement, listed=listed)

    def run(self, text: str, values: Values = ()) -> list[Row]:
        """Run SQL, waiting up to the timeout for a lock."""
        values = unadapted(values)
        try:
            return self._cursor.execute(text, values).fetchall()
        except DRIVER_ERRORS as error:
            self._raise_unless_busy(error)
        return self.retry(lambda: self._cursor.execute(text, values).fetchall())

    def run_long(self, text: str, values: Sequence[Any] = ()) -> list[Row]:
        """Run a vacuum, checkpoint or integrity check, which `run` could not stop at Ctrl-C."""
        if self._is_borrowed:
            return self.run(text, values)
        bound = unadapted(values)
        return self.retry(
            lambda: interrupts.in_worker(self.driver, lambda: self._cursor.execute(text, bound).fetchall())
        )

    def cursor(self) -> sqlite3.Cursor:
        """Return a cursor for `hold_snapshot`, which the caller must close."""
        try:
            cursor = self.driver.cursor()
        except sqlite3.Error as error:
            raise translated(error) from error
        cursor.row_factory = None
        if self._is_borrowed and has_converters():
            return cast(sqlite3.Cursor, UnconvertedCursor(cursor))
        return cursor

    def hold_snapshot(self, cursor: sqlite3.Cursor, statement: str) -> Any:
        """Return the first value of a statement that has a second row, and leave the statement unfinished.

        SQLite holds its snapshot until the cursor is closed, as BEGIN would, for a third of the statements.
        """
        while True:
            try:
                return cursor.execute(statement, unadapted({"collection": self.collection})).fetchone()[0]
            except sqlite3.Error:
                if self._interruptions:
                    raise self._interruptions.pop() from None
                self.rows(statement)  # It waits for a lock, or raises our error.

    @contextmanager
    def large_cache(self) -> Iterator[None]:
        """Surround bulk work, which returns to many pages. An app's connection keeps its own setting."""
        if self._is_borrowed:
            yield
            return
        [(usual,)] = self.run("PRAGMA cache_size")
        try:
            self.run(f"PRAGMA cache_size = -{LARGE_CACHE_KIB}")
            yield
        finally:
            self.run(f"PRAGMA cache_size = {usual}")

    @contextmanager
    def without_waiting(self, moment: float = 0) -> Iterator[None]:
        """Surround work that is not worth waiting for a lock, or only for a moment."""
        usual = self._timeout
        try:
            self._timeout = min(moment, usual)
            yield
        finally:
            self._timeout = usual

    def disown(self) -> None:
        """Put a connection that a fork copied mid-transaction out of reach, and never let it be closed.

        Even the rollback that closing implies would change the WAL index, which the parent shares.
        """
        import ctypes

        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._cursor))
        self.driver = cast(sqlite3.Connection, _Disowned())
        self._cursor = cast(sqlite3.Cursor, _Disowned())

    def retry(self, attempt: Callable[[], Result]) -> Result:
        """Repeat an attempt while the database is busy, up to the timeout.

        We poll where SQLite would back off: a waiter then catches the short gaps between another's
        transactions, and Ctrl-C is heard.
        """
        deadline = time.monotonic() + self._timeout
        while True:
            try:
                return attempt()
            except DRIVER_ERRORS as error:
                self._raise_unless_busy(error)
                if time.monotonic() >= deadline:
                    raise translated(error) from error
            jitter = time.perf_counter_ns() % 997 / 997  # Keeps waiters out of step.
            self._sleep(POLL_SECONDS * (1 + jitter) / 2)

    def _sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def _raise_unless_busy(self, error: Exception) -> None:
        if self._interruptions:
            raise self._interruptions.pop() from None
        # An app's open transaction may hold the very lock that the other side is waiting for.
        if error_code(error) != sqlite3.SQLITE_BUSY or (self._is_borrowed and self.driver.in_transaction):
            raise translated(error) from error


class _Disowned:
    """Stands in for a connection or cursor that belongs to the parent process."""

    in_transaction = True

    def execute(self, *arguments: object) -> NoReturn:
        raise inherited_transaction()

    cursor = execute

    def close(self) -> None:
        pass


@cache
def _for_one(statement: str) -> str:
    """Bind the value itself. Writing and parsing JSON for it would slow a single write by a twentieth."""
    return statement.replace("json_each(:listed)", "(SELECT :listed AS value)")


def column_of(rows: Iterable[Row]) -> list[Any]:
    """Return the first value of each row."""
    return [row[0] for row in rows]
