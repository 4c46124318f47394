"""An app's own connection. We never commit its work, close it or change its settings."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy

from tfidf_store.database import forks
from tfidf_store.database.database import Database, roll_back, savepoint, take_turn, transaction
from tfidf_store.database.sql import Sql, translating
from tfidf_store.errors import CorruptStoreError, InvalidInputError, StorageError

AppConnection = sqlite3.Connection | sqlalchemy.Connection

_TAKE_WRITE_LOCK = "DELETE FROM tfidf_settings WHERE 0"


class BorrowedDatabase(Database):
    """A database reached through a `sqlite3` or SQLAlchemy connection that the app owns."""

    is_borrowed = True

    def __init__(self, connection: AppConnection, timeout: float, readonly: bool) -> None:
        super().__init__(timeout, readonly)
        if not isinstance(connection, AppConnection):
            raise InvalidInputError(
                f"expected a path or a sqlite3 or SQLAlchemy connection, not {type(connection).__name__}; "
                "for an Engine pass engine.connect(), and for a Session pass session.connection()"
            )
        self._connection = connection
        self._turn = forks.Lock()
        self.path = _file_of(self._sql())

    def acquire(self) -> Sql:
        sql = self._sql()
        take_turn(self._turn, self.timeout)
        return sql

    def release(self, sql: Sql) -> None:
        self._turn.release()

    def shrink(self) -> None:
        """The file is the app's, and so is the choice to vacuum it."""

    @contextmanager
    def _transaction(self, sql: Sql, is_setup: bool) -> Iterator[None]:
        begun = None if is_setup and not sql.driver.in_transaction else self._begin_in_sqlalchemy()
        was_idle = not sql.driver.in_transaction
        try:
            if was_idle and (is_setup or _autocommits(sql.driver)):
                with transaction(sql):
                    yield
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

    def _begin_in_sqlalchemy(self) -> sqlalchemy.RootTransaction | None:
        """SQLAlchemy commits only a transaction that it knows of, so it must be the one to begin."""
        if not isinstance(self._connection, sqlalchemy.Connection) or self._connection.in_transaction():
            return None
        with translating():
            return self._connection.begin()

    def _sql(self) -> Sql:
        driver: object = self._connection
        if isinstance(driver, sqlalchemy.Connection):
            if driver.closed or driver.invalidated:
                raise StorageError("the app's connection is closed; call using() with its current one")
            driver = driver.connection.driver_connection
        if not isinstance(driver, sqlite3.Connection):
            raise InvalidInputError("the connection's driver is not Python's sqlite3; use a sqlite:// engine")
        return Sql(driver, self.timeout, is_borrowed=True)


def borrow_same_file(database: Database, connection: AppConnection) -> BorrowedDatabase:
    """Return another way into the same database."""
    database.require_open()
    borrowed = BorrowedDatabase(connection, database.timeout, database.readonly)
    ours, theirs = database.path, borrowed.path
    is_same = ours == theirs or bool(
        ours and theirs and ours.exists() and theirs.exists() and ours.samefile(theirs)
    )
    if not is_same or not (ours or database.is_borrowed):
        raise InvalidInputError(
            f"the connection is to {theirs or 'memory'} and the store is in {ours or 'memory of its own'}; "
            "use a connection to the same file"
        )
    return borrowed


def _file_of(sql: Sql) -> Path | None:
    try:
        file = sql.run("PRAGMA database_list")[0][2]
    except CorruptStoreError:  # The name is not UTF-8. This slower way also starts the app's snapshot.
        file = os.fsdecode(sql.run("SELECT CAST(file AS BLOB) FROM pragma_database_list")[0][0])
    if not isinstance(file, str):
        raise InvalidInputError("the connection's text_factory does not give str; pass one with the default")
    return Path(file) if file else None


def _autocommits(driver: sqlite3.Connection) -> bool:
    mode = getattr(driver, "autocommit", None)  # From Python 3.12 on, a bool here overrules isolation_level.
    return mode if isinstance(mode, bool) else driver.isolation_level is None
