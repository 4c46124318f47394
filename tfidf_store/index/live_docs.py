"""Which documents there are as of one commit, and how long each is.

Documents are known by their doc ids, which ascend with age: first the flushed ones, then the log's *recent*
ones. A removed document keeps its doc id, marked as dead, until a merge drops it.
"""

import copy
from array import array
from collections.abc import Iterable
from operator import lt
from typing import Self

from tfidf_store.database.sql import Sql
from tfidf_store.errors import CorruptStoreError
from tfidf_store.index.generation import Generation
from tfidf_store.tables import log
from tfidf_store.tables.format import are_own
from tfidf_store.tables.generation import Saved


class LiveDocs:
    """A snapshot without its tokens, which is all that a flush needs of one. It never changes."""

    def __init__(self, sql: Sql, generation: Generation) -> None:
        """The documents just after the flush."""
        header = generation.header
        self.generation = generation
        self.version = header.version
        """The number of the last log entry that it holds."""
        self.stamp = header.stamp
        self.flushed_count = header.doc_count
        self.doc_count = header.doc_count
        """How many doc ids there are, counting those of removed documents."""
        self.live_count = header.live_count
        self.total_length = header.total_length
        self.doc_ids = generation.doc_ids
        self.live = generation.live(sql)
        """A byte for each doc id, 0 if its document has been removed. None means that all are live."""
        self.recent_lengths = array("I")

    @property
    def mean_length(self) -> float:
        return max(self.total_length, 1) / max(self.live_count, 1)

    def live_mask(self) -> bytes:
        return b"\1" * self.doc_count if self.live is None else self.live

    def length(self, sql: Sql, doc: int) -> int:
        if doc >= self.flushed_count:
            return self.recent_lengths[doc - self.flushed_count]
        return int(self.generation.array(sql, Saved.LENGTHS)[doc])

    def docs_of(self, numbers: Iterable[int]) -> list[int]:
        """Return the doc ids of documents, given the numbers of their rows."""
        docs = list(map(self.doc_ids.doc, numbers))
        if -1 in docs:
            raise CorruptStoreError("a document is missing from the index")
        return docs

    def require_stamp(self, stamp: int | None) -> None:
        """Check that this is the state that the log ends with."""
        if self.stamp != stamp:
            raise CorruptStoreError("the log does not reach back to the last flush")

    def after(self, sql: Sql, entries: list[log.Entry]) -> Self:
        """Return the state after the log's next entries, which shares most of this one."""
        if not entries:
            return self
        newer = copy.copy(self)
        added = [entry for entry in entries if entry.change == log.ADDED]
        removed = [entry for entry in entries if entry.change == log.REMOVED]
        if added or removed:
            newer._apply(sql, added, removed, entries[-1].next_token)
        newer.version, newer.stamp = entries[-1].number, entries[-1].stamp
        return newer

    def _apply(self, sql: Sql, added: list[log.Entry], removed: list[log.Entry], next_token: int) -> None:
        """Take in the log's entries that follow `version`."""
        if added:
            self._add(sql, added)
        if removed:
            self._remove(sql, [entry.document for entry in removed])

    def _add(self, sql: Sql, added: list[log.Entry]) -> None:
        lengths = array("I", [entry.length for entry in added])
        numbers = [entry.document for entry in added]
        last = self.doc_ids.numbers([self.doc_count - 1])[0] if self.doc_count else 0
        if not all(map(lt, [last, *numbers], numbers)) or not are_own(
            sql.collection, numbers[0], numbers[-1]
        ):
            raise CorruptStoreError("the documents' numbers are impossible")
        self.doc_ids = self.doc_ids.copy(self.doc_count)
        self.doc_ids.extend(numbers)
        self.doc_count += len(added)
        self.live_count += len(added)
        self.total_length += sum(lengths)
        self.recent_lengths = self.recent_lengths + lengths
        if self.live is not None:
            self.live += b"\1" * len(added)

    def _remove(self, sql: Sql, numbers: list[int]) -> None:
        live = bytearray(self.live_mask())
        for doc in self.docs_of(numbers):
            if not live[doc]:
                raise CorruptStoreError("the log removes a document twice")
            live[doc] = 0
            self.total_length -= self.length(sql, doc)
        self.live = bytes(live)
        self.live_count -= len(numbers)
