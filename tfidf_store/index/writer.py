"""One write. A small one only appends to the log; one that would overfill the log settles it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.arrays import Mask
from tfidf_store.database import reentry
from tfidf_store.database.sql import Sql
from tfidf_store.errors import StorageError
from tfidf_store.index.appender import Appender
from tfidf_store.index.damage import reporting_damage
from tfidf_store.index.settings import read_settings, write_settings
from tfidf_store.index.vocabulary import SettledNumbers
from tfidf_store.scoring.rankings import Ranking
from tfidf_store.tables import documents, log, origins, ownership, snapshot
from tfidf_store.tables.documents import Batch
from tfidf_store.tables.log import Entry

if TYPE_CHECKING:
    from tfidf_store.index.settlement import Settlement

_LEAST_LOAD = 1000
_ID_HASHES = 1 << 23


class Memory:
    """What one write leaves for the next. It is used only if the store's snapshot is still the same."""

    stamp: int | None = None
    analyzer: Analyzer
    numbers: SettledNumbers


class Writer:
    """Keeps documents and index in step, inside a transaction that the caller holds."""

    def __init__(self, sql: Sql, memory: Memory) -> None:
        self.sql = sql
        head = log.head(sql)
        if memory.stamp != head.settlement:
            memory.stamp = None
            memory.analyzer, memory.numbers = read_settings(sql).analyzer, SettledNumbers()
            memory.stamp = head.settlement
        self._memory = memory
        self._log = Appender(sql, head, memory.analyzer, memory.numbers)
        self._settlement: Settlement | None = None
        self._is_thorough = self._has_failed = False
        self._is_empty = not head.slot_count and not head.backlog
        self._seen: Mask | None = None
        """In a load into an empty store, whether an id with each hash has been added."""

    @property
    def next_number(self) -> int:
        """No document has had this number or a higher one."""
        return self._log.next_number

    def add(self, batch: Batch, before_replacing: Callable[[list[int]], None] | None = None) -> None:
        """Add documents. Each replaces the one with its id, and that one's chunks.

        `before_replacing` sees the numbers of those first, and may raise.
        """
        if len(set(batch.ids)) < len(batch.ids):
            last = sorted({id: place for place, id in enumerate(batch.ids)}.values())
            batch = Batch._make([column[place] for place in last] for column in batch)
        replaced = ownership.replaced_by(self.sql, batch, self._maybe_taken(batch.ids))
        if replaced and before_replacing:
            before_replacing(replaced)
        self.remove(replaced)
        numbers = range(self.next_number, self.next_number + len(batch.ids))
        if self._settlement or not self._log.add(batch):
            self._log.skip(len(numbers))
            with reporting_damage():
                self.settlement().add(numbers, batch)
        documents.add(self.sql, numbers, batch)

    def remove(self, numbers: list[int]) -> None:
        """Remove live documents, given in ascending order."""
        if not numbers:
            return
        with reporting_damage():
            if self._settlement or not self._log.remove(numbers):
                self.settlement().remove(numbers)
        documents.remove(self.sql, numbers)

    def set_metadata(self, number: int, encoded: str) -> None:
        documents.set_metadata(self.sql, number, encoded)
        if not self._log.note_edit(number):
            self.settlement()

    def optimize(self) -> None:
        """Merge what can be merged, and drop every trace of removed documents."""
        self._is_thorough = True
        self.settlement()

    def settlement(self) -> "Settlement":
        """Return the settlement that this write ends with, beginning it if need be."""
        self._require_sound()
        if self._settlement is None:
            from tfidf_store.index.settlement import Settlement

            with reporting_damage():
                self._settlement = Settlement(self.sql, self._memory.numbers)
                self._settlement.take_log()
        return self._settlement

    def finish(self) -> None:
        """Complete the index for what has been written so far. The write may go on afterwards."""
        self._require_sound()
        if self._settlement:
            # The settlement moves the remembered numbers on to its own snapshot.
            self._memory.stamp, self._has_failed = None, True
            with reporting_damage():
                stamp = self._settlement.finish(self.next_number, fully=self._is_thorough)
            self.close()
            self._log.note_settlement()
            self._memory.stamp, self._has_failed = stamp, False

    def close(self) -> None:
        if self._settlement:
            self._settlement.close()
            self._settlement = None

    def _require_sound(self) -> None:
        """The user's code may have swallowed an error from `finish`."""
        if self._has_failed:
            raise StorageError("an earlier error left this write unfinished, so it is undone; start it again")

    def _maybe_taken(self, ids: list[str]) -> list[str]:
        """Spare a first load most of its lookups."""
        if self._is_empty and len(ids) >= _LEAST_LOAD:
            self._seen = np.zeros(_ID_HASHES, bool)
        self._is_empty = False
        if self._seen is None:
            return ids
        hashes = np.fromiter(map(hash, ids), np.int64, len(ids)) % _ID_HASHES
        were_seen, self._seen[hashes] = self._seen[hashes].tolist(), True
        return list(compress(ids, were_seen))


@contextmanager
def writing(sql: Sql, memory: Memory | None = None) -> Iterator[Writer]:
    """Make one write, in a transaction that the caller holds."""
    writer, driver = Writer(sql, memory or Memory()), sql.driver
    try:
        reentry.under_way[driver] = writer.finish
        yield writer
        writer.finish()
    finally:
        reentry.under_way.pop(driver, None)
        writer.close()


def start_index(sql: Sql, analyzer: Analyzer, ranking: Ranking) -> None:
    """Save the settings, and put an empty index in the place of any other."""
    number = max(documents.last_number(sql), origins.last_number(sql)) + 1
    snapshot.clear_index(sql)
    write_settings(sql, analyzer, ranking)
    snapshot.write(sql, snapshot.Snapshot(number, log.new_stamp(), log.new_stamp(), 0, 0, 1.0, 0, True))
    log.append(sql, [Entry(number, log.new_stamp(), 0)])
