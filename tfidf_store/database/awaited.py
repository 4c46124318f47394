"""An aiosqlite connection, used from the synchronous code that SQLAlchemy's `run_sync` runs.

Every wait is an await, so the event loop goes on running the task that holds the lock.
"""

import asyncio
import sqlite3
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self, cast

from sqlalchemy.exc import MissingGreenlet
from sqlalchemy.util import await_only

from tfidf_store.database.sql import Row, Sql
from tfidf_store.errors import InvalidInputError


class AwaitedSql(Sql):
    def __init__(self, connection: Any, timeout: float) -> None:
        super().__init__(cast(sqlite3.Connection, _Driver(connection)), timeout, is_borrowed=True)

    def _sleep(self, seconds: float) -> None:
        _wait(asyncio.sleep(seconds))


class TaskTurn:
    """A reentrant lock for tasks."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._holder: object = None
        self._depth = 0

    def acquire(self, timeout: float) -> bool:
        return _wait(self._acquire(timeout)) is True

    def release(self) -> None:
        self._depth -= 1
        if not self._depth:
            self._holder = None
            self._lock.release()

    async def _acquire(self, timeout: float) -> bool:
        if self._holder is not asyncio.current_task():
            try:
                async with asyncio.timeout(timeout):
                    await self._lock.acquire()
            except TimeoutError:
                return False
        self._holder = asyncio.current_task()
        self._depth += 1
        return True


@dataclass(frozen=True)
class _Driver:
    """The part of `sqlite3.Connection` that we use. Two for one connection are equal."""

    connection: Any

    @property
    def in_transaction(self) -> bool:
        try:
            return bool(self.connection.in_transaction)
        except ValueError:  # It is closed.
            return False

    @property
    def isolation_level(self) -> Any:
        return self.connection.isolation_level

    @property
    def autocommit(self) -> Any:
        """aiosqlite does not pass this one on, and only its thread may read it."""
        return _wait(self.connection._execute(getattr, self.connection._conn, "autocommit", None))

    def cursor(self) -> "_Cursor":
        return _Cursor(self.connection)

    def execute(self, text: str) -> None:
        self.cursor().execute(text).fetchall()


class _Cursor:
    """The part of `sqlite3.Cursor` that we use. A statement runs when its rows are asked for."""

    row_factory = None

    def __init__(self, connection: Any) -> None:
        self._connection = connection
        self._statement: tuple[str, Any] = ("", ())
        self._unfinished: Any = None

    def execute(self, text: str, values: Any = ()) -> Self:
        self._statement = text, values
        return self

    def fetchall(self) -> list[Row]:
        return list(map(tuple, self._run(self._connection.execute_fetchall(*self._statement))))

    @property
    def description(self) -> Any:
        cursor = self._run(self._connection.execute(*self._statement))
        self._run(cursor.close())
        return cursor.description

    def fetchone(self) -> Any:
        self._unfinished = self._unfinished or self._run(self._connection.cursor())
        self._run(self._unfinished.execute(*self._statement))
        return self._run(self._unfinished.fetchone())

    def close(self) -> None:
        if self._unfinished:
            self._run(self._unfinished.close())

    def _run(self, work: Awaitable[Any]) -> Any:
        try:
            return _wait(work)
        except asyncio.CancelledError:
            # The statement goes on in aiosqlite's thread. What to undo is known only once it has ended.
            with suppress(Exception):
                _wait(self._connection.execute_fetchall(""))
            raise
        except ValueError as error:
            if type(error) is not ValueError:
                raise
            raise sqlite3.ProgrammingError(error) from error  # How aiosqlite says that it is closed.


def _wait(work: Awaitable[Any]) -> Any:
    try:
        return await_only(work)
    except MissingGreenlet:
        raise InvalidInputError(
            "an async connection works only inside run_sync; make the whole call there"
        ) from None
