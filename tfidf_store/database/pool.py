"""The connections to one file that we own."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from threading import get_ident

from tfidf_store import forks
from tfidf_store.database.failures import inherited_transaction, translated
from tfidf_store.database.sql import LARGE_CACHE_KIB, POLL_SECONDS, SMALL_CACHE_PAGES, Sql
from tfidf_store.errors import StorageError, StoreBusyError

WAL_BYTES = 4 << 20
_MAX_IDLE = 64
_CALLS_BEFORE_LARGE_CACHE = 500
"""A store that is used this much is likely to go on. One connection then gets a large page cache."""
_PRAGMAS = (
    "synchronous = EXTRA",  # In WAL mode this is FULL. With a rollback journal it also syncs its removal.
    "fullfsync = ON",  # On macOS a plain fsync stops at the drive's cache.
    "wal_autocheckpoint = 0",
    f"journal_size_limit = {WAL_BYTES}",
    f"cache_size = {SMALL_CACHE_PAGES}",
    "secure_delete = FAST",
)
_URI_ESCAPES = str.maketrans({"%": "%25", "?": "%3F", "#": "%23"})

# SQLite counts its file locks per process, and a child inherits the counts but not the locks. So in a child
# that inherited an open connection, no connection to that file is safe, and closing that one is not either.
_inherited: set[str] = set()


class Pool:
    """Gives each thread a connection of its own, and lets none cross a fork. Reusing one takes no lock."""

    def __init__(self, file: str, timeout: float, readonly: bool) -> None:
        self.file = file
        self._timeout = timeout
        self._readonly = readonly
        self._idle: list[Sql] = []
        self._users: dict[Sql, int | None] = {}
        """Each open connection, with the thread that is using it."""
        self._frozen: dict[Sql, object] = {}
        """Each connection that reads without locks, with the file's version when it was opened."""
        self._gate = threading.RLock()
        """Held to connect, and during a fork."""
        self._is_closed = self._is_forking = False
        self._calls = count()
        self.last_seen = status_of(file)
        """The file that our connections are to, as it was when last found under its name."""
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
        if self._frozen and sql in self._frozen and (self._has_file_changed(sql) or self._has_writer()):
            self._discard(sql)
            return self.acquire()
        if next(self._calls) == _CALLS_BEFORE_LARGE_CACHE:
            with suppress(sqlite3.Error):
                sql.driver.execute(f"PRAGMA cache_size = -{LARGE_CACHE_KIB}")
        return sql

    def release(self, sql: Sql) -> None:
        if self._frozen and sql in self._frozen and self._has_file_changed(sql):
            self._discard(sql)
            raise StoreBusyError("the store's file changed while it was read without a lock; try again")
        if self._is_closed or self._is_forking or len(self._idle) >= _MAX_IDLE or sql.driver.in_transaction:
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
            raise StorageError(
                f"{self.file} was moved, replaced or deleted while the store was open; "
                "close the store, and open it where it is now"
            )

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
            self._users, self._idle = {}, []
        self._is_forking = False
        self._gate.release()

    def _connect(self) -> Sql:
        if self.file in _inherited:
            raise inherited_transaction()
        # A file in WAL mode needs side files, even to be read. Where we cannot make them and no writer has
        # any, the file is whole, and is read as frozen for as long as that stays so.
        version = version_of(status_of(self.file))
        is_frozen = not can_write(self.file) and not self._has_writer()
        if not is_frozen:
            self.require_in_place()
        options = "immutable=1&mode=ro" if is_frozen else "mode=ro" if self._readonly else "mode=rw"
        sql = _open_connection(self.file, options, self._timeout)
        if is_frozen:
            self._frozen[sql] = version
        self._users[sql] = get_ident()
        return sql

    def _has_writer(self) -> bool:
        return any(os.path.exists(f"{self.file}-{end}") for end in ("wal", "journal"))

    def _has_file_changed(self, sql: Sql) -> bool:
        return self._frozen[sql] != version_of(status_of(self.file))

    def _close_idle(self) -> None:
        with suppress(IndexError):
            while True:
                self._discard(self._idle.pop())

    def _discard(self, sql: Sql) -> None:
        sql.driver.close()
        self._frozen.pop(sql, None)
        self._users.pop(sql, None)


def _open_connection(file: str, options: str, timeout: float) -> Sql:
    uri = f"file:{file.translate(_URI_ESCAPES)}?{options}"
    try:
        driver = sqlite3.connect(
            uri, uri=True, timeout=0, isolation_level=None, check_same_thread=False, cached_statements=256
        )
    except sqlite3.Error as error:
        raise translated(error) from error
    sql = Sql(driver, timeout)
    try:
        for pragma in _PRAGMAS:
            sql.run(f"PRAGMA {pragma}")
    except BaseException:
        driver.close()
        raise
    return sql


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
