"""The connections to one file that we own.

SQLite goes on with the files that it has opened, whatever becomes of their names. So before a connection is
used again, we check that the path still leads to them.
"""

import os
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import get_ident
from typing import TypeAlias

from tfidf_store import forks
from tfidf_store.database.connections import close_sparing_wal, make_way_for_litestream, open_connection
from tfidf_store.database.failures import inherited_transaction, lost_wal, moved
from tfidf_store.database.sql import POLL_SECONDS, Sql
from tfidf_store.errors import StorageError, StoreBusyError

_MAX_IDLE = 64

# SQLite counts its file locks per process, and a child inherits the counts but not the locks. So in a child
# that inherited an open connection, no connection to that file is safe, and closing that one is not either.
_inherited: set[str] = set()

_Found: TypeAlias = tuple[int | None, int | None, object]
"""The inodes of a database and of its `-shm` file and, for a read-only store, the database's version."""

_pools: "set[weakref.ref[Pool]]" = set()
"""SQLite shares a file's locks and `-shm` file among all the connections of a process."""


class Pool:
    """Gives each thread a connection of its own, and lets none cross a fork. Reusing one takes no lock."""

    def __init__(self, file: str, timeout: float, readonly: bool) -> None:
        self.file = file
        self._timeout = timeout
        self._readonly = readonly
        self._idle: list[Sql] = []
        self._users: dict[Sql, int | None] = {}
        """Each open connection, with the thread that is using it."""
        self._found: dict[Sql, _Found] = {}
        """What was at the path when each connection was opened."""
        self._last_found: _Found = None, None, None
        self._frozen: dict[Sql, object] = {}
        """Each connection that reads without locks, with the file's version when it was opened."""
        self._shm = f"{file}-shm"
        self._is_replica = False
        self._gate = threading.RLock()
        """Held to connect, and during a fork."""
        self._is_closed = self._is_forking = False
        self.last_seen = status_of(file)
        """The file that our connections are to, as it was when last found under its name."""
        _pools.add(weakref.ref(self, _pools.discard))
        forks.register(self)

    def acquire(self) -> Sql:
        try:
            sql = self._idle.pop()
        except IndexError:
            if get_ident() in list(self._users.values()):  # A fork is waiting for this thread, if for any.
                return self._connect()
            with self._gate:
                return self._connect()
        self._users[sql] = get_ident()
        was, now = self._found[sql], self._look()
        if was != now or (self._frozen and sql in self._frozen and self._has_writer()):
            return self._renew(sql, was, now)
        return sql

    def release(self, sql: Sql) -> None:
        if self._frozen and sql in self._frozen and self._has_file_changed(sql):
            self._discard(sql)
            raise StoreBusyError("the store's file changed while it was read without a lock; try again")
        if (
            self._is_closed
            or self._is_forking
            or len(self._idle) >= _MAX_IDLE
            or sql.driver.in_transaction
            or (self._is_replica and not make_way_for_litestream(sql))
        ):
            self._discard(sql)
            return
        self._users[sql] = None
        self._idle.append(sql)
        if self._is_closed:  # Another thread closed the pool just now.
            self._close_idle()

    @property
    def is_connected(self) -> bool:
        return bool(self._users)

    def has_moved(self) -> bool:
        """Whether the name no longer leads to the file that our connections have open."""
        status = status_of(self.file)
        if not status or (self._users and not (self.last_seen and os.path.samestat(status, self.last_seen))):
            return True
        self.last_seen = status
        return False

    def require_in_place(self) -> None:
        """SQLite finds the WAL by name, so a commit to a file that has moved would be lost."""
        if self.has_moved():
            raise moved(self.file)

    @contextmanager
    def closing(self) -> Iterator[Sql | None]:
        """Close the connections, busy ones when they come back. An idle one is first lent for last work."""
        last = None
        with suppress(IndexError):
            last = self._idle.pop()
            self._users[last] = get_ident()
        try:
            self._is_closed = True
            self._close_idle()
            yield last
        finally:
            if last:
                self._discard(last)

    def before_fork(self) -> None:
        self._gate.acquire()
        self._is_forking = True
        deadline = time.monotonic() + forks.WAIT_SECONDS
        self._close_idle()
        while set(self._users.copy().values()) - {get_ident()} and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
            self._close_idle()

    def after_fork(self, in_child: bool) -> None:
        if in_child and self._users:
            _inherited.add(self.file)
            for sql in self._users:
                sql.disown()
            self._users, self._idle, self._found = {}, [], {}
        self._is_forking = False
        self._gate.release()

    def _look(self) -> _Found:
        try:
            status = os.stat(self.file)
        except OSError:
            return None, None, None
        return status.st_ino, _inode_of(self._shm), self._readonly and (status.st_size, status.st_mtime_ns)

    def _renew(self, sql: Sql, was: _Found, now: _Found) -> Sql:
        """Return a connection to what is at the path now, in the place of one that was opened earlier."""
        if _has_lost_wal(was, now) and sql not in self._frozen:
            self.release(sql)
            raise lost_wal(self.file)
        if self._readonly or sql in self._frozen:
            self._discard(sql)
            return self.acquire()
        if was[0] != now[0]:
            self.release(sql)  # Closing needs it, to put our commits in the file that has moved.
            raise moved(self.file)
        self._found[sql] = now  # The file has taken up a WAL.
        return sql

    def _connect(self) -> Sql:
        if self.file in _inherited:
            raise inherited_transaction()
        # Listed before we look, so that a `-shm` file that another thread makes meanwhile does not seem lost.
        pools = [pool for reference in list(_pools) if (pool := reference()) and pool.file == self.file]
        others = [(pool, sql, found) for pool in pools for sql, found in pool._found.copy().items()]
        inode, _, contents = now = self._look()
        if inode is None:
            raise moved(self.file)
        for pool, other, was in others:
            if other in pool._frozen or other not in pool._found:
                continue
            if _has_lost_wal(was, now):
                raise lost_wal(self.file)
            if self._readonly and _has_old_wal(was, now):
                pool._wait_until_closed(other)
        # A file in WAL mode needs side files, even to be read. Where we cannot make them and no writer has
        # any, the file is whole, and is read as frozen for as long as that stays so.
        status = status_of(self.file)
        is_frozen = not can_write(self.file) and not self._has_writer()
        if self._readonly:
            self._require_own_wal(now)
            self.last_seen = status
            self._is_replica = os.path.exists(f"{self.file}-txid")
        elif not is_frozen:
            self.require_in_place()
        options = "immutable=1&mode=ro" if is_frozen else "mode=ro" if self._readonly else "mode=rw"
        sql = open_connection(self.file, options, self._timeout)
        if is_frozen:
            self._frozen[sql] = version_of(status)
        self._found[sql] = self._last_found = inode, _inode_of(self._shm), contents
        self._users[sql] = get_ident()
        return sql

    def _wait_until_closed(self, sql: Sql) -> None:
        """A connection to a replaced file must let go of the `-shm` file before the successor takes it."""
        deadline = time.monotonic() + self._timeout
        while sql in self._found:
            if not self._readonly or self._users.get(sql) == get_ident() or time.monotonic() > deadline:
                raise moved(self.file)
            self._close_idle()
            time.sleep(POLL_SECONDS)

    def _require_own_wal(self, now: _Found) -> None:
        """SQLite would lay the pages of a replaced file's WAL over its successor."""
        if _has_old_wal(self._last_found, now):
            wal = status_of(f"{self.file}-wal")
            if wal and wal.st_size:
                raise StorageError(
                    f"{self.file} was replaced, but {self.file}-wal may hold pages of the old file; close "
                    "every program that has the store open, and delete the -wal file if it is the old one's"
                )

    def _has_writer(self) -> bool:
        return any(os.path.exists(f"{self.file}-{end}") for end in ("wal", "journal"))

    def _has_file_changed(self, sql: Sql) -> bool:
        return self._frozen[sql] != version_of(status_of(self.file))

    def _close_idle(self) -> None:
        with suppress(IndexError):
            while True:
                self._discard(self._idle.pop())

    def _discard(self, sql: Sql) -> None:
        # A writer is forgotten first, or the WAL that closing it removes would look lost to other threads.
        was = None if self._readonly else self._found.pop(sql, None)
        if was and _has_lost_wal(was, self._look()) and self._has_writer():
            close_sparing_wal(sql, self.file)
        else:
            sql.driver.close()
        self._frozen.pop(sql, None)
        self._found.pop(sql, None)
        self._users.pop(sql, None)


def _has_lost_wal(was: _Found, now: _Found) -> bool:
    """Whether the file is the same, and its side files are not."""
    (old_file, old_shm, _), (file, shm, _) = was, now
    return old_file == file and old_shm not in (None, shm)


def _has_old_wal(was: _Found, now: _Found) -> bool:
    """Whether the file was replaced, and its side files were not."""
    (old_file, old_shm, _), (file, shm, _) = was, now
    return old_file != file and old_shm is not None and old_shm == shm


def _inode_of(file: str) -> int | None:
    try:
        return os.stat(file).st_ino
    except OSError:
        return None


def can_write(file: str) -> bool:
    return os.access(file, os.W_OK) and os.access(os.path.dirname(file), os.W_OK)


def status_of(file: str | int) -> os.stat_result | None:
    try:
        return os.stat(file)
    except OSError:
        return None


def version_of(status: os.stat_result | None) -> object:
    """Return what changes when a file does."""
    return status and (status.st_ino, status.st_size, status.st_mtime_ns)
