"""Where a store lives, and transactions on it."""

import itertools
import sqlite3
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from tfidf_store.database import forks, reentry
from tfidf_store.database.sql import Sql
from tfidf_store.errors import ReadOnlyError, StorageError, StoreBusyError, StoreError

_savepoint_numbers = itertools.count()


class _Held(threading.local):
    writing: Sql | None = None


class Database(ABC):
    """Hands out a connection for the length of one transaction. A thread's transactions nest."""

    path: Path | None = None
    is_borrowed = False

    def __init__(self, timeout: float, readonly: bool) -> None:
        self.timeout = timeout
        self.readonly = readonly
        self.is_closed = False
        self._held = _Held()

    @abstractmethod
    def acquire(self) -> Sql:
        """Return a connection that is this thread's until it is released."""

    @abstractmethod
    def release(self, sql: Sql) -> None:
        """Take a connection back."""

    def close(self) -> None:
        """Refuse further use, and close the connections that are ours."""
        self.is_closed = True

    @property
    def is_writing(self) -> bool:
        """Whether this thread is inside one of our write transactions."""
        return self._held.writing is not None

    def borrow(self) -> Sql:
        """Return the connection of this thread's write transaction, or else a free one."""
        self.require_open()
        return self._held.writing or self.acquire()

    def give_back(self, sql: Sql) -> None:
        if sql is not self._held.writing:
            self.release(sql)

    @contextmanager
    def reading(self) -> Iterator[Sql]:
        """Read from one snapshot."""
        sql = self.borrow()
        is_ours = not sql.driver.in_transaction and not self.is_writing
        try:
            if is_ours:
                sql.run("BEGIN")
            yield sql
        finally:
            try:
                if is_ours:
                    roll_back(sql)
            finally:
                self.give_back(sql)

    @contextmanager
    def writing(self, *, is_setup: bool = False) -> Iterator[Sql]:
        """Write all or nothing. Set-up is committed at once, unless an app's transaction is under way."""
        self.require_open()
        if self.readonly:
            raise ReadOnlyError("the store was opened read-only; open it without readonly=True to write")
        if self._held.writing:
            with savepoint(self._held.writing):
                yield self._held.writing
            return
        sql = self.acquire()
        try:
            self._held.writing = sql
            with self._transaction(sql, is_setup):
                yield sql
        finally:
            self._held.writing = None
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

    def shrink(self) -> None:
        """Give free pages back, and leave no trace of what they held."""
        with self.outside_transaction("optimize") as sql:
            sql.run("VACUUM")

    def _transaction(self, sql: Sql, is_setup: bool) -> AbstractContextManager[None]:
        return transaction(sql)

    def require_open(self) -> None:
        if self.is_closed:
            raise StorageError("the store is closed; open it again")


class MemoryDatabase(Database):
    """A database that is one connection, so its threads take turns."""

    def __init__(self, timeout: float, readonly: bool) -> None:
        super().__init__(timeout, readonly)
        self._sql = Sql(sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False), timeout)
        self._turn = forks.Lock()
        self._is_paused = False
        forks.register(self)

    def acquire(self) -> Sql:
        take_turn(self._turn, self.timeout)
        return self._sql

    def release(self, sql: Sql) -> None:
        self._turn.release()

    def close(self) -> None:
        super().close()
        with self._turn:
            self._sql.driver.close()

    def before_fork(self) -> None:
        self._is_paused = self._turn.acquire(forks.WAIT_SECONDS)

    def after_fork(self, in_child: bool) -> None:
        if self._is_paused:
            self._turn.release()
        elif in_child:
            self._sql.disown()


def take_turn(turn: forks.Lock, timeout: float) -> None:
    """Wait for the one connection that several threads share."""
    if not turn.acquire(timeout):
        raise StoreBusyError("another thread holds the store's connection; try again, or raise the timeout")


@contextmanager
def transaction(sql: Sql) -> Iterator[None]:
    """Take the write lock, and commit or roll back."""
    try:
        sql.run("BEGIN IMMEDIATE")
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
