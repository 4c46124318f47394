"""Where a store lives, and transactions on it."""

import itertools
import sqlite3
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from threading import get_ident
from typing import Any

from tfidf_store.database import reentry
from tfidf_store.database.sql import Sql
from tfidf_store.errors import InvalidInputError, ReadOnlyError, StorageError, StoreBusyError, StoreError

MOMENT_SECONDS = 0.25
"""How long a write that a read makes on its way waits for another writer."""

_savepoint_numbers = itertools.count()


class Database(ABC):
    """Hands out a connection for the length of one transaction. A thread's or task's transactions nest."""

    file: str | None = None
    is_borrowed = False
    can_await = False
    """Whether a task can wait for a lock without stopping the event loop."""

    def __init__(self, timeout: float, readonly: bool) -> None:
        self.timeout = timeout
        self.readonly = readonly
        self.is_closed = False
        self._writers: dict[tuple[int, object], Sql] = {}
        """The connection of each write transaction, by the thread and asyncio task that began it."""

    def __reduce__(self) -> tuple[Any, ...]:
        raise InvalidInputError(
            "only a store that was opened by its path can be pickled; save this one with backup()"
        )

    @abstractmethod
    def acquire(self) -> Sql:
        """Return a connection that is the caller's until it is released."""

    @abstractmethod
    def release(self, sql: Sql) -> None:
        """Take a connection back."""

    def close(self) -> None:
        """Refuse further use, and close the connections that are ours."""
        self.is_closed = True

    @property
    def is_writing(self) -> bool:
        """Whether the caller is inside one of our write transactions."""
        return self._own_write() is not None

    def borrow(self) -> Sql:
        """Return the connection of the caller's write transaction, or else a free one."""
        if self.is_closed:
            self.require_open()
        return (self._writers and self._own_write()) or self.acquire()

    def give_back(self, sql: Sql) -> None:
        if not self._writers or sql is not self._own_write():
            self.release(sql)

    @contextmanager
    def reading(self, collection: int = 0) -> Iterator[Sql]:
        """Read from one snapshot, with a collection at hand."""
        sql = self.borrow()
        outer, is_ours = (
            sql.collection,
            not (sql.driver.in_transaction or (self._writers and self.is_writing)),
        )
        try:
            sql.collection = collection
            if is_ours:
                sql.run("BEGIN")
            yield sql
        finally:
            try:
                sql.collection = outer
                if is_ours:
                    roll_back(sql)
            finally:
                self.give_back(sql)

    @contextmanager
    def writing(self, collection: int = 0, *, is_setup: bool = False, waits: bool = True) -> Iterator[Sql]:
        """Write all or nothing. Set-up is committed at once, unless an app's transaction is under way.

        So is a write that `waits` for no more than a moment.
        """
        self.require_open()
        if self.readonly:
            raise ReadOnlyError("the store was opened read-only; open it without readonly=True to write")
        if self._writers:
            if sql := self._own_write():
                outer = sql.collection
                with savepoint(sql):
                    try:
                        sql.collection = collection
                        yield sql
                    finally:
                        sql.collection = outer
                return
            self.require_no_paused_write()
        caller = get_ident(), current_task()
        sql = self.acquire()
        outer = sql.collection
        try:
            self._writers[caller] = sql
            with self._transaction(sql, is_setup) if waits else self._hurried_transaction(sql):
                sql.collection = collection
                yield sql
        finally:
            sql.collection = outer
            self._writers.pop(caller, None)
            self.release(sql)

    @contextmanager
    def outside_transaction(self, purpose: str) -> Iterator[Sql]:
        """Use a connection for a statement that no transaction may surround."""
        sql = self.borrow()
        try:
            if sql.driver.in_transaction:
                raise StorageError(f"cannot {purpose} inside a transaction; commit first")
            yield sql
        finally:
            self.give_back(sql)

    def prepare_new(self) -> None:  # noqa: B027
        """Set up a database that holds nothing yet, if it is ours to set up."""

    def shrink(self) -> None:  # noqa: B027
        """Leave no trace of what was deleted, if the database is ours to rewrite."""

    def _transaction(self, sql: Sql, is_setup: bool) -> AbstractContextManager[None]:
        return transaction(sql)

    @contextmanager
    def _hurried_transaction(self, sql: Sql) -> Iterator[None]:
        with sql.without_waiting(MOMENT_SECONDS), self._transaction(sql, True):
            yield

    def require_open(self) -> None:
        if self.is_closed:
            raise StorageError("the store is closed; open it again")

    def require_no_paused_write(self) -> None:
        """Refuse to wait for another task on this thread, which could never go on."""
        if not self.can_await and any(thread == get_ident() for thread, _ in list(self._writers)):
            raise StoreBusyError(
                "another task is awaiting inside a transaction(); "
                "move that block to a function without await, and call it with asyncio.to_thread"
            )

    def _own_write(self) -> Sql | None:
        thread = get_ident()
        return self._writers.get((thread, None)) or self._writers.get((thread, current_task()))


def current_task() -> object:
    """Return the asyncio task that is running, if any, without importing asyncio."""
    if "asyncio" not in sys.modules:
        return None
    try:
        return sys.modules["asyncio"].current_task()
    except (RuntimeError, AttributeError):  # There is no loop, or another thread is still importing it.
        return None


@contextmanager
def transaction(sql: Sql, begin: Callable[[], object] | None = None) -> Iterator[None]:
    """Take the write lock, and commit or roll back."""
    try:
        sql.retry(begin) if begin else sql.run("BEGIN IMMEDIATE")
        yield
        _require_transaction(sql)
        sql.run("COMMIT")
    except BaseException:
        roll_back(sql)
        raise


@contextmanager
def savepoint(sql: Sql) -> Iterator[None]:
    """Keep or undo a part of a transaction that is under way."""
    _require_transaction(sql)
    reentry.before_writing(sql)
    name = f"tfidf_{next(_savepoint_numbers)}"
    try:
        sql.run(f"SAVEPOINT {name}")
        yield
        _require_transaction(sql)
        sql.run(f"RELEASE {name}")
    except BaseException as error:
        if not sql.driver.in_transaction:
            error.add_note("SQLite rolled back the whole transaction, earlier writes included.")
        with suppress(StoreError):  # The first error is the one to report.
            sql.run(f"ROLLBACK TO {name}")
            sql.run(f"RELEASE {name}")
        raise


def roll_back(sql: Sql) -> None:
    """End the transaction, if SQLite has not already done so, even if interrupted."""
    try:
        if sql.driver.in_transaction:
            sql.run("ROLLBACK")
    except BaseException:
        with suppress(sqlite3.Error):  # The driver's rollback() does nothing under autocommit=True.
            sql.driver.execute("ROLLBACK")
        raise


def _require_transaction(sql: Sql) -> None:
    if not sql.driver.in_transaction:
        raise StorageError("the transaction has already ended, as after a full disk; start it again")
