"""The connections to one file that we own."""

import os
import sqlite3
import threading
import time
from contextlib import suppress
from pathlib import Path

from tfidf_store.database import forks
from tfidf_store.database.sql import POLL_SECONDS, Sql, inherited_transaction, translated

WAL_BYTES = 4 << 20
_MAX_IDLE = 4
_PRAGMAS = (
    "synchronous = FULL",
    "wal_autocheckpoint = 0",
    f"journal_size_limit = {WAL_BYTES}",
    "cache_size = -36000",
    "secure_delete = FAST",
)

# SQLite counts its file locks per process, and a child inherits the counts but not the locks. So in a child
# that inherited an open connection, no connection to that file is safe, and closing that one is not either.
_inherited: set[Path] = set()


class Pool:
    """Gives each thread a connection of its own, and lets none cross a fork."""

    def __init__(self, path: Path, timeout: float) -> None:
        self._path = path
        self._timeout = timeout
        self._idle: list[Sql] = []
        self._users: dict[Sql, int] = {}
        """Each open connection, idle or not, with the thread that took it last."""
        self._frozen: dict[Sql, object] = {}
        self._gate = threading.Lock()
        self._max_idle = _MAX_IDLE
        forks.register(self)

    def acquire(self, *, is_second: bool = False) -> Sql:
        """Return a connection. A thread's second one passes the gate, as a fork waits for its first."""
        if is_second:
            return self._take()
        with self._gate:
            sql = self._take()
        if self._frozen and sql in self._frozen and self._frozen[sql] != self._fingerprint():
            self._discard(sql)
            return self.acquire()
        return sql

    def release(self, sql: Sql) -> None:
        if len(self._idle) < self._max_idle and not sql.driver.in_transaction:
            self._idle.append(sql)
        else:
            self._discard(sql)

    def close(self) -> None:
        """Close idle connections now, and busy ones when they come back."""
        self._max_idle = 0
        with self._gate:
            self._close_idle()

    def before_fork(self) -> None:
        self._gate.acquire()
        deadline = time.monotonic() + forks.WAIT_SECONDS
        while self._busy_threads() - {threading.get_ident()} and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        self._close_idle()

    def after_fork(self, in_child: bool) -> None:
        if in_child and self._users:
            _inherited.add(self._path)
            for sql in self._users:
                sql.disown()
            self._users, self._idle = {}, []
        self._gate.release()

    def _busy_threads(self) -> set[int]:
        return {thread for sql, thread in self._users.copy().items() if sql not in self._idle}

    def _take(self) -> Sql:
        if _inherited and self._path in _inherited:
            raise inherited_transaction()
        try:
            sql = self._idle.pop()
        except IndexError:
            sql = self._connect()
        self._users[sql] = threading.get_ident()
        return sql

    def _connect(self) -> Sql:
        # A file in WAL mode needs side files, even to be read. Where we cannot make them and no writer has
        # any, the file is whole, and is read as frozen for as long as that stays so.
        fingerprint = self._fingerprint()
        can_write = os.access(self._path, os.W_OK) and os.access(self._path.parent, os.W_OK)
        is_frozen = not can_write and fingerprint is not None
        uri = f"{self._path.as_uri()}?{'immutable=1&mode=ro' if is_frozen else 'mode=rw'}"
        try:
            driver = sqlite3.connect(
                uri, uri=True, timeout=0, isolation_level=None, check_same_thread=False, cached_statements=256
            )
        except sqlite3.Error as error:
            raise translated(error) from error
        sql = Sql(driver, self._timeout)
        try:
            for pragma in _PRAGMAS:
                sql.run(f"PRAGMA {pragma}")
        except BaseException:
            driver.close()
            raise
        if is_frozen:
            self._frozen[sql] = fingerprint
        return sql

    def _fingerprint(self) -> object:
        """Return what changes when the file does, or None while a writer has it."""
        if any(os.path.exists(f"{self._path}-{end}") for end in ("wal", "journal")):
            return None
        try:
            status = self._path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns

    def _close_idle(self) -> None:
        with suppress(IndexError):
            while True:
                self._discard(self._idle.pop())

    def _discard(self, sql: Sql) -> None:
        sql.driver.close()
        self._frozen.pop(sql, None)
        self._users.pop(sql, None)
