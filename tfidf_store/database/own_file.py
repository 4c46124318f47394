"""A store's own file: making it, taking turns to write to it, and keeping its WAL short."""

import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tfidf_store.database import forks
from tfidf_store.database.database import Database, roll_back, transaction
from tfidf_store.database.pool import WAL_BYTES, Pool
from tfidf_store.database.sql import POLL_SECONDS, Sql
from tfidf_store.errors import NotAStoreError, StorageError, StoreBusyError, StoreError

_PAGE_BYTES = 8192
_SQLITE_HEADER_BYTES = 100
_TURN_SECONDS = 0.1
_GAP_SECONDS = 2 * POLL_SECONDS
_READER_WAIT_SECONDS = 0.05

# Closing a file drops the process's locks on it, so no thread may connect while another creates.
_creating = forks.Lock()


class FileDatabase(Database):
    """A database that we open by its path."""

    path: Path

    def __init__(self, path: Path, timeout: float, readonly: bool) -> None:
        super().__init__(timeout, readonly)
        self.path = Path(os.path.realpath(path))
        if not readonly:
            create_private(self.path)
        _require_database_file(path)
        self._wal = f"{self.path}-wal"
        self._pool = Pool(self.path, timeout)
        self._checkpoint_at = WAL_BYTES
        self._turn_began = self._last_write_ended = 0.0

    def acquire(self) -> Sql:
        return self._pool.acquire()

    def release(self, sql: Sql) -> None:
        self._pool.release(sql)

    def close(self) -> None:
        super().close()
        self._pool.close()

    def prepare_new(self) -> None:
        with self.outside_transaction("create a store") as sql:
            with suppress(PermissionError):  # Whoever made the empty file for us chose its readers.
                self.path.chmod(0o600)
            sql.run(f"PRAGMA page_size = {_PAGE_BYTES}")
            sql.run("PRAGMA journal_mode = WAL")

    def shrink(self) -> None:
        super().shrink()
        with self.outside_transaction("optimize") as sql:
            self._empty_wal(sql)

    @contextmanager
    def _transaction(self, sql: Sql, is_setup: bool) -> Iterator[None]:
        self._let_others_write()
        wal_size = self._wal_size()
        if wal_size <= WAL_BYTES:
            self._checkpoint_at = WAL_BYTES
        elif wal_size > self._checkpoint_at:
            self._checkpoint(sql, _READER_WAIT_SECONDS)
            self._checkpoint_at = wal_size + WAL_BYTES // 4  # In case a long reader keeps the WAL in use.
        try:
            with transaction(sql):
                yield
            # A large write pays for its own checkpoint. It is committed by now, whatever comes of that.
            if self._wal_size() > wal_size + 4 * WAL_BYTES:
                with suppress(StoreError):
                    self._checkpoint(sql, _READER_WAIT_SECONDS)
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

    def _checkpoint(self, sql: Sql, patience: float) -> None:
        """Copy the WAL into the file, so that the next commit starts it afresh.

        Writers are locked out meanwhile: before SQLite 3.51.3, a checkpoint beside a commit could lose it.
        """
        helper = self._pool.acquire(is_second=True)
        try:
            sql.run("BEGIN IMMEDIATE")
            deadline = time.monotonic() + patience
            while time.monotonic() < deadline:
                [(is_blocked, frames, copied)] = helper.run("PRAGMA wal_checkpoint(PASSIVE)")
                if not is_blocked and frames == copied:
                    break
                time.sleep(POLL_SECONDS)
            if self._checkpoint_at > WAL_BYTES:
                # The last checkpoint did not help: readers that began before it ended were still in the WAL.
                time.sleep(max(0, deadline - time.monotonic()))
        finally:
            roll_back(sql)
            self._pool.release(helper)

    def _empty_wal(self, sql: Sql) -> None:
        """Cut the WAL down to one fresh page, so that no old frame outlives what it held."""
        deadline = time.monotonic() + self.timeout
        sql.run("PRAGMA journal_size_limit = 0")
        try:
            while True:
                self._checkpoint(sql, _READER_WAIT_SECONDS)
                with transaction(sql):
                    [(same,)] = sql.run("PRAGMA application_id")
                    sql.run(f"PRAGMA application_id = {same}")
                [(page_size,)] = sql.run("PRAGMA page_size")
                if self._wal_size() < 2 * page_size:
                    return
                if time.monotonic() > deadline:
                    raise StoreBusyError(
                        "a reader keeps removed text in the WAL; optimize again when it ends"
                    )
        finally:
            sql.run(f"PRAGMA journal_size_limit = {WAL_BYTES}")

    def _wal_size(self) -> int:
        try:
            return os.stat(self._wal).st_size
        except FileNotFoundError:
            return 0


def _require_database_file(path: Path) -> None:
    """SQLite would hang on a pipe, and take a file of one byte for an empty database."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        raise NotAStoreError(
            f"there is no store at {path}; check the path, or add a document to make one"
        ) from None
    except OSError as error:
        raise StorageError(f"cannot open {path}: {error.strerror}; check the path") from error
    if not stat.S_ISREG(status.st_mode) or 0 < status.st_size < _SQLITE_HEADER_BYTES:
        raise NotAStoreError(f"{path} is not a store; check the path")


def create_private(path: Path) -> None:
    """Make an empty file that only its owner can read, unless the path is taken."""
    try:
        with _creating, suppress(FileExistsError):
            os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    except OSError as error:
        raise StorageError(f"cannot create {path}: {error.strerror}; check its folder") from error
