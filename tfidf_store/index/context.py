"""One call's view of the index: a connection, the snapshot that it sees, and the shared cache."""

from collections.abc import Iterator, Sequence
from typing import Protocol, Self

from tfidf_store.database import reentry
from tfidf_store.database.database import Database
from tfidf_store.database.sql import Sql
from tfidf_store.errors import CorruptStoreError, StoreBusyError
from tfidf_store.index.reader import Reader
from tfidf_store.index.snapshot import Snapshot
from tfidf_store.tables import documents, log
from tfidf_store.tables.format import BEHIND
from tfidf_store.thresholds import THRESHOLDS

_DOCUMENT_OVERHEAD_TOKENS = 32
_ATTEMPTS_TO_CATCH_UP = 3
"""The app may commit again between our write and our read."""


class Follower(Protocol):
    """What a read turns to when the table that its collection follows has changed."""

    def try_to_catch_up(self) -> bool: ...

    def leave_out_changes(self, context: "Context") -> None: ...


class Context:
    """A read transaction, for one thread. Nothing in it holds up another."""

    __slots__ = (
        "_collection",
        "_database",
        "_follower",
        "_outer",
        "_pin",
        "_reader",
        "cache",
        "snapshot",
        "sql",
    )

    sql: Sql
    snapshot: Snapshot

    def __init__(self, database: Database, collection: int, reader: Reader, follower: "Follower") -> None:
        self._follower = follower
        self._database = database
        self._collection = collection
        self._reader = reader
        self.cache = reader.cache

    def __enter__(self, attempts: int = _ATTEMPTS_TO_CATCH_UP) -> Self:
        sql = self.sql = self._database.borrow()
        self._outer, sql.collection = sql.collection, self._collection
        try:
            if reentry.under_way:  # Checked here to save a call on every search.
                reentry.before_reading_index(sql)
            pin = self._pin = sql.cursor()
        except BaseException:
            self._give_back()
            raise
        try:
            if (stamp := log.pin_newest(sql, pin)) != BEHIND:
                self.snapshot = self._reader.snapshot(sql, stamp)
                return self
            if not attempts or self._database.readonly:
                self.snapshot = self._reader.snapshot(sql, log.head(sql).stamp)
                self._follower.leave_out_changes(self)
                return self
        except BaseException:
            self.__exit__()
            raise
        self.__exit__()
        return self.__enter__(attempts - 1 if self._follower.try_to_catch_up() else 0)

    def __exit__(self, *exception: object) -> None:
        try:
            self._pin.close()
        finally:
            self._give_back()

    def _give_back(self) -> None:
        self.sql.collection = self._outer
        try:
            self._database.give_back(self.sql)
        except StoreBusyError:  # The file was read without locks, and changed meanwhile.
            self._reader.forget()
            raise

    def doc_of(self, id: str) -> int:
        """Return the doc id of the document with an id."""
        number = documents.number_of(self.sql, id)
        if number is None or id in self.snapshot.left_out:
            raise documents.not_found(self.sql, id)
        return self.snapshot.docs_of([number])[0]

    def ids_of(self, docs: Sequence[int]) -> list[str]:
        ids = documents.field_values(self.sql, "id", self.snapshot.doc_ids.numbers(docs))
        if None in ids:
            raise CorruptStoreError("the index lists a document that is not there")
        return ids

    def in_batches(self, docs: Sequence[int]) -> Iterator[Sequence[int]]:
        """Cut doc ids into batches whose documents fit in memory together."""
        start = total = 0
        for stop, doc in enumerate(docs, 1):
            total += self.snapshot.length(self.sql, doc) + _DOCUMENT_OVERHEAD_TOKENS
            if total >= THRESHOLDS.tokens_per_read or stop == len(docs):
                yield docs[start:stop]
                start, total = stop, 0
