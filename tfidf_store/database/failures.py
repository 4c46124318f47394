"""Turns the driver's errors into ours."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from tfidf_store.errors import (
    CorruptStoreError,
    InvalidInputError,
    NotAStoreError,
    ReadOnlyError,
    StorageError,
    StoreBusyError,
    StoreError,
)

DRIVER_ERRORS = (sqlite3.Error, UnicodeDecodeError, OverflowError)

_SIGNS_OF_DAMAGE = (
    "no such column",
    "malformed JSON",
    "JSON cannot hold",
    "integer overflow",
    "unsupported file format",
)


def error_code(error: Exception) -> int:
    """Return SQLite's primary result code, or 0."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


@contextmanager
def translating() -> Iterator[None]:
    """Surround work that goes through SQLAlchemy's engine."""
    from sqlalchemy.exc import DBAPIError

    try:
        yield
    except DBAPIError as error:
        raise translated(error.orig if isinstance(error.orig, Exception) else error) from error


def translated(error: Exception) -> StoreError:
    """Return our error for one of the driver's. It never quotes a document."""
    said = " ".join(str(error).split()).rstrip(".")
    match getattr(error, "sqlite_errorcode", 0):
        case sqlite3.SQLITE_BUSY_SNAPSHOT:
            return StoreBusyError(
                "another writer has committed since the app's transaction first read; "
                "roll back and try again, or begin with BEGIN IMMEDIATE"
            )
        case sqlite3.SQLITE_READONLY_ROLLBACK:
            return ReadOnlyError("a writer crashed in mid-write; open the store once with write access")
        case sqlite3.SQLITE_CONSTRAINT_TRIGGER | sqlite3.SQLITE_CONSTRAINT_FOREIGNKEY:
            return InvalidInputError(f"a trigger or foreign key of the app's refused the write ({said})")
        case sqlite3.SQLITE_CONSTRAINT_UNIQUE if "tfidf_documents." in said and ".collection" not in said:
            return InvalidInputError(f"a unique index of the app's refused the write ({said})")
    match error_code(error):
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
            return StoreBusyError("another writer holds the store; try again, or raise the timeout")
        case sqlite3.SQLITE_FULL:
            return StorageError("the disk is full, which undoes the transaction; free space and start again")
        case sqlite3.SQLITE_READONLY:
            return ReadOnlyError("the store's file or folder is read-only; check its permissions")
        case sqlite3.SQLITE_CANTOPEN:
            return StorageError("the store's file cannot be opened; check its path and permissions")
        case sqlite3.SQLITE_NOTADB:
            return NotAStoreError("the file is not a store, nor any SQLite database; check the path")
        case sqlite3.SQLITE_TOOBIG:
            return InvalidInputError("a value is longer than SQLite allows; split it")
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_CONSTRAINT | sqlite3.SQLITE_MISMATCH:
            return CorruptStoreError(said)
    if isinstance(error, OverflowError):
        return InvalidInputError("a number or text is too large for SQLite; use a smaller one")
    if isinstance(error, UnicodeDecodeError) or said.startswith("Could not decode"):
        return CorruptStoreError("stored text is not UTF-8")
    if said.startswith(_SIGNS_OF_DAMAGE):
        return CorruptStoreError(said)
    if said.startswith("no such table"):
        return NotAStoreError(f"the store's tables were dropped or rolled back ({said}); open it again")
    if isinstance(error, sqlite3.ProgrammingError):
        return StorageError(f"the connection cannot be used ({said}); pass one that is open in this thread")
    return StorageError(f"SQLite failed: {said}; check the file, its folder and the disk")


def inherited_transaction() -> StorageError:
    return StorageError(
        "this process was forked in the middle of a transaction on the store and cannot use it; "
        "fork between transactions, or use the 'spawn' start method"
    )


def moved(file: str) -> StorageError:
    return StorageError(
        f"{file} was moved, replaced or deleted while the store was open; "
        "close the store, and open it where it is now"
    )


def lost_wal(file: str) -> StorageError:
    return StorageError(
        f"{file}-wal was deleted while the store was open, as can follow when a program reads or copies its "
        "own store's file; close the store throughout this program, open it again, and copy it with backup()"
    )
