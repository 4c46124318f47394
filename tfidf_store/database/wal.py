"""Keeps a file's write-ahead log short, and its commits safe when the store closes."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tfidf_store.database.connections import WAL_BYTES
from tfidf_store.database.database import roll_back, transaction
from tfidf_store.database.failures import lost_wal
from tfidf_store.database.pool import Pool, can_write, status_of, version_of
from tfidf_store.database.sql import POLL_SECONDS, Sql
from tfidf_store.errors import StorageError, StoreBusyError, StoreError

_READER_WAIT_SECONDS = 0.05
_LARGE_BYTES = 4 * WAL_BYTES


class Wal:
    """The `-wal` file beside a pool's database. With a rollback journal there is none, and little to do."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._file = f"{pool.file}-wal"
        self._checkpoint_at = WAL_BYTES
        self._last_size: int | None = None
        """The WAL's size after our last commit."""
        self._last_commit_time = 0.0

    def before_write(self, sql: Sql) -> int:
        """Checkpoint if it is due, and return the WAL's size as last seen."""
        if self._last_size is not None and self._last_size <= WAL_BYTES:
            self._checkpoint_at = WAL_BYTES
            return self._last_size
        size = self._size()
        if size > self._checkpoint_at:
            self._checkpoint(sql, _READER_WAIT_SECONDS)
            self._checkpoint_at = size + WAL_BYTES // 4  # In case a long reader keeps the WAL in use.
        return size

    def before_commit(self, sql: Sql) -> None:
        """Refuse to commit to a file or WAL that has lost its name, as nobody would find the commit."""
        self._pool.require_in_place()
        if not os.access(self._file, os.F_OK) and sql.run("PRAGMA journal_mode") == [("wal",)]:
            raise lost_wal(self._pool.file)

    def after_commit(self, sql: Sql, size_before: int) -> None:
        """A large write pays for its own checkpoint. It is committed by now, whatever comes of that."""
        if self._note_commit() > size_before + _LARGE_BYTES:
            with suppress(StoreError), sql.without_waiting():
                self._checkpoint(sql, _READER_WAIT_SECONDS)

    def empty(self, sql: Sql, timeout: float) -> None:
        """Cut the WAL down to one page that changes nothing, so that no old frame outlives what it held."""
        deadline = time.monotonic() + timeout
        sql.run("PRAGMA journal_size_limit = 0")
        try:
            while True:
                self._checkpoint(sql, _READER_WAIT_SECONDS)
                with transaction(sql):
                    [(same,)] = sql.run("PRAGMA application_id")
                    sql.run(f"PRAGMA application_id = {same}")
                self._note_commit()
                if self._is_empty(sql):
                    return
                if time.monotonic() > deadline:
                    raise StoreBusyError(
                        "a reader keeps removed text in the WAL; optimize again when it ends"
                    )
        finally:
            sql.run(f"PRAGMA journal_size_limit = {WAL_BYTES}")

    def close_writer(self) -> None:
        """Close the pool, and leave our commits in the file itself."""
        was_connected = self._pool.is_connected
        with self._pool.closing() as sql:
            if was_connected and self._pool.has_moved():
                self._follow_move(sql)
                return
        # SQLite has removed the WAL, unless others have the file open. They may be unable to checkpoint.
        if sql and self._last_commit_time and self._size():
            with suppress(StoreError), self._reopened() as sql:
                self.empty(sql, timeout=0)

    def close_reader(self) -> None:
        """Close the pool, and remove the side files if they hold nothing. A read-only connection cannot."""
        is_empty = False
        with self._pool.closing() as sql, suppress(StoreError):
            is_empty = sql is not None and not self._pool.has_moved() and self._is_empty(sql)
        if is_empty and os.path.exists(self._file) and can_write(self._pool.file):
            with suppress(StoreError), self._reopened():
                pass

    def _follow_move(self, sql: Sql | None) -> None:
        """Copy the WAL into a file that has left its name, if nobody can have used either of them since."""
        seen = self._pool.last_seen
        if not seen or not self._size():
            return  # The WAL is empty, or went with its folder.
        now = _status_of_open_file(seen)
        wal = status_of(self._file)
        may_serve_successor = (
            os.path.exists(self._pool.file) and wal and wal.st_mtime > self._last_commit_time
        )
        if sql and version_of(now) == version_of(seen) and not may_serve_successor:
            with suppress(StoreError), sql.without_waiting():
                sql.run("PRAGMA locking_mode = EXCLUSIVE")  # Fails below if it is open under any name.
                sql.run("BEGIN IMMEDIATE")
                sql.run("COMMIT")
                if sql.run("PRAGMA wal_checkpoint(TRUNCATE)") == [(0, 0, 0)]:
                    return
        if not now or now.st_nlink:
            raise StorageError(
                f"{self._pool.file} was moved while the store was open, and its latest commits are in "
                f"{self._file}; move it back before anything else writes to it"
            )

    def _checkpoint(self, sql: Sql, patience: float) -> None:
        """Copy the WAL into the file, so that the next commit starts it afresh.

        Writers are locked out meanwhile: before SQLite 3.51.3, a checkpoint beside a commit could lose it.
        """
        other = self._pool.acquire()
        run = other.run_long if self._size() > _LARGE_BYTES else other.run
        try:
            sql.run("BEGIN IMMEDIATE")
            deadline = time.monotonic() + patience
            while True:
                [(is_blocked, frames, copied)] = run("PRAGMA wal_checkpoint(PASSIVE)")
                if (not is_blocked and frames == copied) or time.monotonic() > deadline:
                    break
                time.sleep(POLL_SECONDS)
            self._pool.has_moved()  # Notes the file's new state.
            if self._checkpoint_at > WAL_BYTES:
                # The last checkpoint did not help: readers that began before it ended were still in the WAL.
                time.sleep(max(0, deadline - time.monotonic()))
        finally:
            roll_back(sql)
            self._pool.release(other)

    @contextmanager
    def _reopened(self) -> Iterator[Sql]:
        """Connect once more, for writing, and with no patience for locks."""
        pool = Pool(self._pool.file, timeout=0, readonly=False)
        sql = pool.acquire()
        with pool.closing():
            try:
                yield sql
            finally:
                pool.release(sql)

    def _is_empty(self, sql: Sql) -> bool:
        """Whether the WAL is as `empty` leaves it, or shorter."""
        [(page_size,)] = sql.run("PRAGMA page_size")
        return bool(self._size() < 2 * page_size)

    def _note_commit(self) -> int:
        self._last_size = size = self._size()
        self._last_commit_time = time.time()
        return size

    def _size(self) -> int:
        """After a `stat`, Linux gives the next write a finer timestamp, which slows a small commit.

        SQLite holds no lock on the WAL itself, so closing it is safe.
        """
        try:
            descriptor = os.open(self._file, os.O_RDONLY)
        except OSError:
            return 0
        try:
            return os.lseek(descriptor, 0, os.SEEK_END)
        finally:
            os.close(descriptor)


def _status_of_open_file(seen: os.stat_result) -> os.stat_result | None:
    """Find a file by SQLite's descriptor, wherever it is now. Closing one of our own would drop its locks."""
    with suppress(OSError):
        for descriptor in os.listdir("/dev/fd"):
            if (status := status_of(int(descriptor))) and os.path.samestat(status, seen):
                return status
    return None
