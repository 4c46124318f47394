"""A database in memory."""

import sqlite3

from tfidf_store import forks
from tfidf_store.database.database import Database
from tfidf_store.database.erasure import erase_deleted
from tfidf_store.database.failures import translated
from tfidf_store.database.sql import Sql
from tfidf_store.database.turns import take_turn


class MemoryDatabase(Database):
    """A database that is one connection, so its threads take turns."""

    def __init__(self, name: str, timeout: float, readonly: bool) -> None:
        """The name is ":memory:", or a URI by which other connections may reach the same database."""
        super().__init__(timeout, readonly)
        self.is_shared = name != ":memory:"
        try:
            driver = sqlite3.connect(name, uri=True, isolation_level=None, check_same_thread=False)
        except sqlite3.Error as error:
            raise translated(error) from error
        self._sql = Sql(driver, timeout)
        self._turn = forks.Lock()
        self._depth = 0
        self._is_paused = False
        forks.register(self)

    def acquire(self) -> Sql:
        if self._writers:
            self.require_no_paused_write()
        take_turn(self._turn, self.timeout)
        if self.is_closed and not self._depth:  # It was closed while we waited.
            self._turn.release()
            self.require_open()
        self._depth += 1
        return self._sql

    def release(self, sql: Sql) -> None:
        self._depth -= 1
        if self.is_closed and not self._depth:
            sql.driver.close()
        self._turn.release()

    def close(self) -> None:
        """From inside a call, as by a signal handler, the connection closes when that call ends."""
        super().close()
        with self._turn:
            if not self._depth:
                self._sql.driver.close()

    def shrink(self) -> None:
        with self.outside_transaction("optimize") as sql:
            erase_deleted(sql)

    def before_fork(self) -> None:
        self._is_paused = self._turn.acquire(forks.WAIT_SECONDS)

    def after_fork(self, in_child: bool) -> None:
        if self._is_paused:
            self._turn.release()
        elif in_child:
            self._sql.disown()
