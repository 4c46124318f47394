"""A store's own file: making it and taking turns to write to it."""

import os
import stat
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from tfidf_store import forks
from tfidf_store.database.database import Database, transaction
from tfidf_store.database.erasure import erase_deleted
from tfidf_store.database.pool import Pool
from tfidf_store.database.sql import POLL_SECONDS, Sql
from tfidf_store.database.wal import Wal
from tfidf_store.errors import NotAStoreError, StorageError, StoreBusyError

_HAS_LITESTREAM = "SELECT 1 FROM sqlite_master WHERE name = '_litestream_seq'"
_PAGE_BYTES = 8192
_SQLITE_HEADER_BYTES = 100
_TURN_SECONDS = 0.1
_GAP_SECONDS = 2 * POLL_SECONDS

# Closing a file drops the process's locks on it, so no thread may connect while another creates.
_creating = forks.Lock()


class FileDatabase(Database):
    """A database that we open by its path."""

    file: str

    def __init__(self, path: str, timeout: float, readonly: bool, may_create: bool = True) -> None:
        super().__init__(timeout, readonly)
        self.file = os.path.realpath(path)
        if may_create and not readonly:
            create_private(self.file)
        _require_database_file(path)
        self._pool = Pool(self.file, timeout, readonly)
        self._wal = Wal(self._pool)
        self._turn_began = self._last_write_ended = 0.0
        # A store that is never closed is tidied as well, when it is dropped or the program ends.
        self._close = weakref.finalize(self, self._wal.close_reader if readonly else self._wal.close_writer)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy opens the same file anew, and never makes an empty store in its place."""
        self.require_open()
        return FileDatabase, (self.file, self.timeout, self.readonly, False)

    def acquire(self) -> Sql:
        return self._pool.acquire()

    def release(self, sql: Sql) -> None:
        self._pool.release(sql)

    def close(self) -> None:
        super().close()
        self._close()

    def prepare_new(self) -> None:
        with self.outside_transaction("create a store") as sql:
            with suppress(PermissionError):  # Whoever made the empty file for us chose its readers.
                os.chmod(self.file, 0o600)
            sql.run(f"PRAGMA page_size = {_PAGE_BYTES}")
            sql.run("PRAGMA journal_mode = WAL")

    def shrink(self) -> None:
        with self.outside_transaction("optimize") as sql:
            erase_deleted(sql)
            if not sql.run(_HAS_LITESTREAM):
                self._wal.empty(sql, self.timeout)
                return
            with suppress(StoreBusyError):  # Litestream stays in the WAL until its own next checkpoint.
                self._wal.empty(sql, timeout=0)

    @contextmanager
    def _transaction(self, sql: Sql, is_setup: bool) -> Iterator[None]:
        self._let_others_write()
        try:
            wal_size = self._wal.before_write(sql)
            with transaction(sql):
                yield
                self._wal.before_commit(sql)
            self._wal.after_commit(sql, wal_size)
        finally:
            self._last_write_ended = time.monotonic()

    def _let_others_write(self) -> None:
        """After writing back to back for a while, leave a gap that a waiting writer's polling will find."""
        now = time.monotonic()
        if now - self._last_write_ended > _GAP_SECONDS:
            self._turn_began = now
        elif now - self._turn_began > _TURN_SECONDS:
            time.sleep(_GAP_SECONDS)
            self._turn_began = time.monotonic()


def _require_database_file(path: str) -> None:
    """SQLite would hang on a pipe, and take a file of one byte for an empty database."""
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        raise NotAStoreError(
            f"there is no store at {path}; check the path, or add a document to make one"
        ) from None
    except OSError as error:
        raise StorageError(f"cannot open {path}: {error.strerror}; check the path") from error
    if not stat.S_ISREG(status.st_mode) or 0 < status.st_size < _SQLITE_HEADER_BYTES:
        raise NotAStoreError(f"{path} is not a store; check the path")


def create_private(path: str) -> None:
    """Make an empty file that only its owner can read, unless the path is taken."""
    try:
        with _creating, suppress(FileExistsError):
            os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    except OSError as error:
        raise StorageError(f"cannot create {path}: {error.strerror}; check its folder") from error
