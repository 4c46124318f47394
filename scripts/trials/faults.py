"""A failure or an interrupt at each SQL statement of a write in turn, and a disk that fills at each page."""

import itertools
import resource
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from tfidf_store import StorageError, Store
from tfidf_store.database.sql import Sql
from tfidf_store.tables import schema

from .children import Child
from .model import Figures, require, require_sound
from .usage import wal_bytes
from .writes import KINDS, Target, Writes, filled, small_log

SCOPES = ("own file", "transaction", "app's transaction")
FAULTS = ("failure", "interrupt")


def faults(folder: Path, *, ids: int = 300, seeds: int = 3) -> Figures:
    """Break every kind of write at every statement, and fill the disk under it. Nothing may change."""
    counts, paths = Counter[str](), (folder / f"{number}.db" for number in itertools.count())
    for seed, kind in itertools.product(range(seeds), KINDS):
        for scope, fault in itertools.product(SCOPES, FAULTS):
            if (kind, scope) != ("optimize", "transaction"):
                counts[f"{fault}s, {scope}"] += break_each_statement(
                    next(paths), kind, scope, fault, ids, seed
                )
        for limit in DISK_LIMITS:  # More documents, as a small write seldom needs a new page.
            counts[f"full disks, by {limit}"] += fill_the_disk(next(paths), kind, limit, 5 * ids, seed)
    return dict(counts)


def break_each_statement(path: Path, kind: str, scope: str, fault: str, ids: int, seed: int = 0) -> int:
    """Return how many statements the write was broken at before it ran to its end."""
    with small_log(), _store_in(scope, path) as store:
        model = filled(store, ids, seed)
        before = _rows(store)
        for n in itertools.count():
            breaker = Breaker(n, fault)
            try:
                with breaker.installed():
                    _write(kind, ids, seed, store)
            except (StorageError, KeyboardInterrupt) as error:
                require(error is breaker.error, f"statement {n} was broken, but we got {error!r}")
            else:
                require(not breaker.has_fired, f"the fault at statement {n} was swallowed")
            if breaker.has_committed:
                _write(kind, ids, seed, model)
                before = _rows(store)
            require(_rows(store) == before, f"the fault at statement {n} left a change behind")
            model.require_same(store)
            if not breaker.has_fired:
                break
        require_sound(store)
    return n


def fill_the_disk(path: Path, kind: str, limit: str, ids: int, seed: int = 0) -> int:
    """Repeat a write with room for one more page each time, and return how often it did not fit."""

    def repeat() -> int:
        with small_log(), Store(path) as store:
            model = filled(store, ids, seed)
            store.optimize()  # This leaves no free page.
            before = _rows(store)
            for spare_pages in itertools.count():
                try:
                    with DISK_LIMITS[limit](store, path, spare_pages):
                        _write(kind, ids, seed, store)
                    break
                except StorageError as error:
                    require("disk" in str(error), f"a full disk was reported as: {error}")
                # Optimizing commits its merge before it rewrites the file.
                require(kind == "optimize" or _rows(store) == before, "a full disk left a change behind")
                model.require_same(store)
            _write(kind, ids, seed, model)
            model.require_same(store)
            require_sound(store)
        return spare_pages

    return int(Child(repeat).result())


@contextmanager
def _few_pages(store: Store, path: Path, spare_pages: int) -> Iterator[None]:
    """SQLite itself refuses to grow, in the middle of a statement."""
    [(used,)] = _run(store, "PRAGMA page_count")
    _run(store, f"PRAGMA max_page_count = {used + spare_pages}")
    yield


@contextmanager
def _small_files(store: Store, path: Path, spare_pages: int) -> Iterator[None]:
    """The system refuses to let the WAL grow, which as a rule is in the middle of a commit."""
    [(page_bytes,)], usual = _run(store, "PRAGMA page_size"), resource.getrlimit(resource.RLIMIT_FSIZE)
    most = wal_bytes(path) + spare_pages * page_bytes
    resource.setrlimit(resource.RLIMIT_FSIZE, (most, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


DISK_LIMITS = {"max_page_count": _few_pages, "file size": _small_files}


def _write(kind: str, ids: int, seed: object, target: Target) -> None:
    KINDS[kind](Writes.seeded(ids, "broken", seed), target)


class Breaker:
    """A failure comes in place of the n-th statement. An interrupt comes just after it, as Ctrl-C would."""

    def __init__(self, n: int, fault: str) -> None:
        self.error = StorageError("injected") if fault == "failure" else KeyboardInterrupt()
        self.has_fired = self.has_committed = False
        self._countdown = n
        self._depth = 0

    @contextmanager
    def installed(self) -> Iterator[None]:
        real_run = Sql.run

        def run(sql: Sql, text: str, values: Any = ()) -> Any:
            self._countdown -= 1
            is_due = self._countdown == -1
            if not (is_due and isinstance(self.error, StorageError)):
                rows = real_run(sql, text, values)
                self._track_commit(text)
            if is_due:
                self.has_fired = True
                raise self.error
            return rows

        with patch.object(Sql, "run", run):
            yield

    def _track_commit(self, text: str) -> None:
        """Note whether the outermost transaction commits before the fault."""
        if not self.has_fired and text.startswith(("BEGIN IMMEDIATE", "SAVEPOINT")):
            self._depth += 1
        elif not self.has_fired and text.startswith(("COMMIT", "RELEASE")):
            self._depth -= 1
            self.has_committed |= self._depth == 0


@contextmanager
def _store_in(scope: str, path: Path) -> Iterator[Store]:
    """Open a store. A transaction stays open throughout, so a fault must not undo its earlier writes."""
    with ExitStack() as stack:
        store = stack.enter_context(Store(path))
        if scope == "transaction":
            stack.enter_context(store.transaction())
        elif scope == "app's transaction":
            store = store.using(stack.enter_context(closing(sqlite3.connect(path))))
        yield store


def _rows(store: Store) -> list[Any]:
    return [_run(store, f"SELECT * FROM {table}") for table in schema.tables.tables]


def _run(store: Store, statement: str) -> list[Any]:
    """Run SQL on the connection that the store's next write will use."""
    with store._collection.tables() as sql:
        return sql.run(statement)
