"""A consistent copy of a database, made while others write."""

import os
import re
import sqlite3
import sys
from contextlib import closing, suppress
from pathlib import Path

from tfidf_store.database.database import Database
from tfidf_store.database.own_file import FileDatabase, create_private
from tfidf_store.database.sql import Sql
from tfidf_store.errors import InvalidInputError, StorageError

_NEEDS_THE_APP = re.compile(r"(no such|unknown) (function|collation)")
"""What SQLite says of a table or index that uses the app's own code, as Django's REGEXP is."""


def back_up(database: Database, destination: str) -> None:
    """Write the copy under another name and flush it, so that the target is either whole or absent."""
    target = Path(destination)
    # SQLite would play a leftover WAL or journal into the copy.
    for name in (f"{target}", f"{target}-wal", f"{target}-journal"):
        if os.path.lexists(name):
            raise InvalidInputError(f"{name} already exists; remove it or give the backup another name")
    if not os.path.isdir(target.parent):
        raise InvalidInputError(f"there is no folder {target.parent}; create it first")
    partial = target.absolute().with_name(f".tfidf-backup-{os.urandom(8).hex()}.partial")
    create_private(str(partial))
    try:
        with database.outside_transaction("back up") as sql:
            _copy(sql, partial)
        with closing(FileDatabase(str(partial), database.timeout, readonly=False)) as copy:
            copy.prepare_new()
        _flush(partial)
        partial.rename(target)
        if os.name == "posix":
            _flush(target.parent)
    except OSError as error:
        raise StorageError(f"cannot write {target}: {error.strerror}; check its folder") from error
    finally:
        partial.unlink(missing_ok=True)


def _copy(sql: Sql, target: Path) -> None:
    """Unlike a plain VACUUM, both ways keep the rowids of an app's tables."""
    try:
        sql.run_long("VACUUM INTO CAST(? AS TEXT)", [os.fsencode(target)])
    except StorageError as error:
        if not _NEEDS_THE_APP.search(str(error.__cause__)):
            raise
        with closing(sqlite3.connect(target)) as copy:  # Page by page, so with the free ones.
            sql.retry(lambda: sql.driver.backup(copy))


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin":  # Its fsync stops at the drive's cache.
            import fcntl

            with suppress(OSError):  # Not every file system has this.
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)
