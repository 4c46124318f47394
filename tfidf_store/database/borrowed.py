"""An app's own connection. We never commit its work, close it or change its settings."""

import os
import sqlite3
import sys
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from tfidf_store import forks
from tfidf_store.database.database import MOMENT_SECONDS, Database, roll_back, savepoint, transaction
from tfidf_store.database.failures import translating
from tfidf_store.database.memory import MemoryDatabase
from tfidf_store.database.sql import Sql
from tfidf_store.database.turns import Turn, take_turn
from tfidf_store.errors import CorruptStoreError, InvalidInputError, StorageError

if TYPE_CHECKING:
    import sqlalchemy


class _SQLAlchemyConnection(Protocol):
    def exec_driver_sql(self, statement: str) -> Any: ...


class _DjangoConnection(Protocol):
    def ensure_connection(self) -> None: ...


AppConnection: TypeAlias = sqlite3.Connection | _SQLAlchemyConnection | _DjangoConnection

_TAKE_WRITE_LOCK = "DELETE FROM tfidf_alembic_version WHERE 0"
_SET_LAST_ROWID = """REPLACE INTO tfidf_alembic_version (rowid, version_num)
SELECT ?, version_num FROM tfidf_alembic_version"""
"""Only an insert sets `last_insert_rowid()`. This one only renumbers the table's one row."""

_turns: weakref.WeakValueDictionary[object, Turn] = weakref.WeakValueDictionary()
"""The turn of each connection that is in use. All its users share it, whichever `using` they came by."""
_turns_lock = forks.Lock()


class BorrowedDatabase(Database):
    """A database reached through a `sqlite3`, SQLAlchemy or Django connection that the app owns."""

    is_borrowed = True

    def __init__(self, connection: AppConnection, timeout: float, readonly: bool) -> None:
        super().__init__(timeout, readonly)
        self._connection: Any = connection
        self._is_sqlalchemy = _is_instance(connection, "sqlalchemy.engine", "Connection")
        self._is_django = not self._is_sqlalchemy and hasattr(connection, "ensure_connection")
        if not (self._is_sqlalchemy or self._is_django or isinstance(connection, sqlite3.Connection)):
            raise InvalidInputError(
                "expected a path or a sqlite3, SQLAlchemy or Django connection, "
                f"not {type(connection).__name__}; for an Engine pass engine.connect(), "
                "for a Session pass session.connection(), and for async ones do so inside run_sync"
            )
        self.can_await = _is_instance(self._driver(), "aiosqlite", "Connection")
        self._taken: dict[Sql, Turn] = {}
        self.file = _file_of(self._sql())

    def acquire(self) -> Sql:
        if self._writers:
            self.require_no_paused_write()
        sql = self._sql()
        with _turns_lock:
            turn = _turns.get(sql.driver) or _turns.setdefault(sql.driver, self._new_turn())
        take_turn(turn, self.timeout)
        self._taken[sql] = turn
        return sql

    def release(self, sql: Sql) -> None:
        self._taken.pop(sql).release()

    @contextmanager
    def _transaction(self, sql: Sql, is_setup: bool) -> Iterator[None]:
        begun = None if is_setup and not sql.driver.in_transaction else self._begin_in_sqlalchemy()
        was_idle = not sql.driver.in_transaction
        try:
            if was_idle and (is_setup or _autocommits(sql.driver)):
                with self._atomic_in_django(sql), transaction(sql):
                    yield
                    if self._is_django and self._connection.needs_rollback:
                        raise StorageError(
                            "a query of Django's failed inside the transaction, which is therefore undone; "
                            "put that query in an atomic block of its own"
                        )
                if begun:
                    begun.commit()
                return
            if was_idle:
                sql.run("BEGIN IMMEDIATE")
            elif not is_setup:
                sql.run(_TAKE_WRITE_LOCK)  # SQLite waits for the lock only if nothing was read first.
            with savepoint(sql):
                yield
        except BaseException:
            if was_idle:
                roll_back(sql)
            if begun and begun.is_active:
                begun.rollback()
            raise

    @contextmanager
    def _hurried_transaction(self, sql: Sql) -> Iterator[None]:
        """None of the app's code runs inside it, so SQLAlchemy and Django need not know."""

        def begin() -> None:
            with closing(sql.cursor()) as reading:  # SQLite skips the app's busy timeout during a read.
                reading.execute("SELECT 1 FROM tfidf_alembic_version UNION ALL SELECT 1").fetchone()
                sql.driver.execute("BEGIN IMMEDIATE")

        block = savepoint(sql) if sql.driver.in_transaction else transaction(sql, begin)
        with sql.without_waiting(MOMENT_SECONDS), block:
            [(last_rowid,)] = sql.run("SELECT last_insert_rowid()")
            yield
            sql.run(_SET_LAST_ROWID, [last_rowid])  # To the app, this was a read.

    def _atomic_in_django(self, sql: Sql) -> ExitStack:
        """Django must know of our transaction, or an `atomic` block inside it would begin another."""
        block = ExitStack()
        if not self._is_django:
            return block
        from django.db import DatabaseError
        from django.db.transaction import atomic

        def enter() -> None:
            try:
                block.enter_context(atomic(self._connection.alias))
            except DatabaseError as error:
                raise error.__cause__ or error from None  # The driver's, which tells a busy database.

        with block:
            sql.retry(enter)
            roll_back(sql)  # Django's BEGIN may not have taken the write lock. Ours takes its place.
            return block.pop_all()

    def _begin_in_sqlalchemy(self) -> "sqlalchemy.RootTransaction | None":
        """SQLAlchemy commits only a transaction that it knows of, so it must be the one to begin."""
        if not self._is_sqlalchemy or self._connection.in_transaction():
            return None
        with translating():
            begun: sqlalchemy.RootTransaction = self._connection.begin()
        return begun

    def _driver(self) -> object:
        """Return the driver's connection under the app's. Django's differs from thread to thread."""
        connection = self._connection
        if self._is_sqlalchemy:
            if connection.closed or connection.invalidated:
                raise StorageError("the app's connection is closed; call using() with its current one")
            return connection.connection.driver_connection
        if self._is_django:
            connection.ensure_connection()
            return connection.connection
        return connection

    def _sql(self) -> Sql:
        driver = self._driver()
        if isinstance(driver, sqlite3.Connection):
            return Sql(driver, self.timeout, is_borrowed=True)
        if not self.can_await:
            raise InvalidInputError("the connection's driver is not sqlite3 or aiosqlite; use one of those")
        from tfidf_store.database.awaited import AwaitedSql

        return AwaitedSql(driver, self.timeout)

    def _new_turn(self) -> Turn:
        if not self.can_await:
            return forks.Lock()
        from tfidf_store.database.awaited import TaskTurn

        return TaskTurn()


def borrow_same_file(database: Database, connection: AppConnection) -> BorrowedDatabase:
    """Return another way into the same database."""
    database.require_open()
    borrowed = BorrowedDatabase(connection, database.timeout, database.readonly)
    ours, theirs = database.file, borrowed.file
    if ours and theirs:
        is_same = ours == theirs
        with suppress(OSError):
            is_same = is_same or os.path.samefile(ours, theirs)
    else:  # SQLite does not say which database in memory a connection is to.
        is_same = ours == theirs and (not isinstance(database, MemoryDatabase) or database.is_shared)
    if not is_same:
        raise InvalidInputError(
            f"the connection is to {theirs or 'memory'} and the store is in {ours or 'memory of its own'}; "
            "use a connection to the same file"
        )
    return borrowed


def _is_instance(value: object, module: str, name: str) -> bool:
    """A library that the app has not imported cannot have made the value, so we need not import it."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _file_of(sql: Sql) -> str | None:
    try:
        file = sql.run("PRAGMA database_list")[0][2]
    except CorruptStoreError:  # The name is not UTF-8. This slower way also starts the app's snapshot.
        file = os.fsdecode(sql.run("SELECT CAST(file AS BLOB) FROM pragma_database_list")[0][0])
    if not isinstance(file, str):
        raise InvalidInputError("the connection's text_factory does not give str; pass one with the default")
    return file or None


def _autocommits(driver: sqlite3.Connection) -> bool:
    mode = getattr(driver, "autocommit", None)  # From Python 3.12 on, a bool here overrules isolation_level.
    return mode if isinstance(mode, bool) else driver.isolation_level is None
