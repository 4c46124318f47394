"""One write. A small one only appends to the log; one that would overfill the log settles it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.errors import InvalidInputError
from tfidf_store.index.damage import reporting_damage
from tfidf_store.index.settings import Settings, read_settings, write_settings
from tfidf_store.index.tail import MAX_OCCURRENCES, pack
from tfidf_store.index.vocabulary import SettledNumbers
from tfidf_store.scoring.rankings import Ranking
from tfidf_store.storage import codec, documents, log, origins, snapshot, vectors
from tfidf_store.storage.documents import Batch
from tfidf_store.storage.log import Entry
from tfidf_store.storage.sql import Sql, to_json

if TYPE_CHECKING:
    from tfidf_store.index.settlement import Settlement

MAX_BACKLOG = 140_000
"""How much the log may hold, in tokens. A new process reads all of it before its first search."""

_LARGE_STORE = 1_000_000
"""A store of this many documents keeps half the log, as its arrays take a new process longer."""
_ID_HASHES = 1 << 23
_ENTRY_COST = 50
_CHARACTERS_PER_TOKEN = 16

_Change = tuple[int, int, int | None, str, bytes | None, bytes | None]
"""A log entry's fields from `document` on."""


class Memory:
    """What one write leaves for the next. It is used only if the store's snapshot is still the same."""

    stamp: int | None = None
    settings: Settings
    numbers: SettledNumbers


class Writer:
    """Keeps documents and index in step, inside a transaction that the caller holds."""

    def __init__(self, sql: Sql, memory: Memory) -> None:
        self.sql = sql
        number, self._backlog, stamp, slot_count = log.head(sql)
        if memory.stamp != stamp:
            memory.stamp = None
            memory.settings, memory.numbers = read_settings(sql), SettledNumbers()
            memory.stamp = stamp
        self._memory, self._analyzer, self._numbers = memory, memory.settings.analyzer, memory.numbers
        self._room = MAX_BACKLOG / (1 + min(slot_count / _LARGE_STORE, 1))
        self._first = self._next = number + 1
        self._settlement: Settlement | None = None
        self._is_thorough = False
        self._seen = np.zeros(_ID_HASHES, bool) if not slot_count and not self._backlog else None
        """In a store that was empty, whether this write has added an id with each hash."""

    @property
    def next_number(self) -> int:
        """No document has had this number or a higher one."""
        return self._next

    def add(self, batch: Batch, before_replacing: Callable[[list[int]], None] | None = None) -> None:
        """Add documents. Each replaces the one with its id, and that one's chunks from before this write.

        `before_replacing` sees the numbers of those first, and may raise.
        """
        if len(set(batch.ids)) < len(batch.ids):
            last = sorted({id: place for place, id in enumerate(batch.ids)}.values())
            batch = Batch._make([column[place] for place in last] for column in batch)
        replaced = documents.replaced_by(self.sql, self._maybe_taken(batch.ids), self._first)
        if replaced and before_replacing:
            before_replacing(replaced)
        self.remove(replaced)
        numbers = range(self._next, self._next + len(batch.ids))
        likely_cost = _ENTRY_COST * len(numbers) + sum(map(len, batch.texts)) // _CHARACTERS_PER_TOKEN
        if not (self._has_room(likely_cost) and self._log(self._additions(batch))):
            self._next = numbers.stop
            with reporting_damage():
                self.settlement().add(numbers, batch)
        documents.add(self.sql, numbers, batch)

    def make_room_for_chunks(self, source: str, batches: list[Batch]) -> None:
        """Remove what a source had. The chunks' ids are our own making, so they may replace nothing else."""
        self.remove(documents.named(self.sql, [source]))
        if taken := documents.named(self.sql, [id for batch in batches for id in batch.ids]):
            [id] = documents.field_values(self.sql, "id", taken[:1])
            raise InvalidInputError(
                f"a chunk of {source!r} would replace {id!r}; remove that, or use another id"
            )

    def remove(self, numbers: list[int]) -> None:
        """Remove live documents, given in ascending order."""
        if not numbers:
            return
        with reporting_damage():
            if not (self._has_room(2 * _ENTRY_COST * len(numbers)) and self._log(self._removals(numbers))):
                self.settlement().remove(numbers)
        documents.remove(self.sql, numbers)

    def set_metadata(self, number: int, encoded: str) -> None:
        documents.set_metadata(self.sql, number, encoded)
        self._backlog += _ENTRY_COST
        log.append(self.sql, [Entry(self._next, log.new_stamp(), self._backlog, number, log.EDITED)])
        self._next += 1
        if self._backlog > self._room:
            self.settlement()

    def optimize(self) -> None:
        """Merge what can be merged, and drop every trace of removed documents."""
        self._is_thorough = True
        self.settlement()

    def settlement(self) -> "Settlement":
        """Return the settlement that this write ends with, beginning it if need be."""
        if self._settlement is None:
            from tfidf_store.index.settlement import Settlement

            with reporting_damage():
                self._settlement = Settlement(self.sql, self._numbers)
                self._settlement.take_log()
        return self._settlement

    def _maybe_taken(self, ids: list[str]) -> list[str]:
        """Spare a first load most of its lookups."""
        if self._seen is None:
            return ids
        hashes = np.fromiter(map(hash, ids), np.int64, len(ids)) % _ID_HASHES
        were_seen, self._seen[hashes] = self._seen[hashes].tolist(), True
        return list(compress(ids, were_seen))

    def _has_room(self, cost: int) -> bool:
        return self._settlement is None and self._backlog + cost <= self._room

    def _additions(self, batch: Batch) -> Iterator[_Change | None]:
        analyzer = self._analyzer
        for number, analysis in enumerate(map(analyzer.analyze, batch.titles, batch.texts), self._next):
            if max(len(analysis.tokens), analysis.length + analyzer.title_weight) >= MAX_OCCURRENCES:
                yield None
            names, occurrences, positions = pack(analysis)
            held = to_json(self._numbers.of(self.sql, names))
            yield number, log.ADDED, analysis.length, held, occurrences, positions

    def _removals(self, numbers: list[int]) -> Iterator[_Change]:
        for number in numbers:
            held = log.tokens_of(self.sql, number)
            held = held or to_json(codec.tokens_in_vector(*vectors.read(self.sql, [number])))
            yield number, log.REMOVED, None, held, None, None

    def _log(self, changes: Iterable[_Change | None]) -> bool:
        """Append to the log, or return False if there is not room for all."""
        entries, backlog = [], self._backlog
        for number, change in enumerate(changes, self._next):
            if change is None:
                return False
            backlog += _ENTRY_COST + change[3].count(",") + len(change[4] or b"") // 32
            if backlog > self._room:
                return False
            entries.append(Entry(number, log.new_stamp(), backlog, *change))
        log.append(self.sql, entries)
        self._next, self._backlog = self._next + len(entries), backlog
        return True

    def finish(self) -> None:
        if self._settlement:
            memory = self._memory
            memory.stamp = None
            with reporting_damage():
                stamp = self._settlement.finish(self._next, fully=self._is_thorough)
            if memory.numbers is self._numbers:
                memory.stamp = stamp

    def close(self) -> None:
        if self._settlement:
            self._settlement.close()


@contextmanager
def writing(sql: Sql, memory: Memory | None = None) -> Iterator[Writer]:
    """Make one write, in a transaction that the caller holds."""
    writer = Writer(sql, memory or Memory())
    try:
        yield writer
        writer.finish()
    finally:
        writer.close()


def start_index(sql: Sql, analyzer: Analyzer, ranking: Ranking) -> None:
    """Save the settings, and put an empty index in the place of any other."""
    number = max(documents.last_number(sql), origins.last_number(sql)) + 1
    snapshot.clear_index(sql)
    write_settings(sql, analyzer, ranking)
    snapshot.write(sql, snapshot.Snapshot(number, log.new_stamp(), log.new_stamp(), 0, 0, 1.0, 0, True))
    log.append(sql, [Entry(number, log.new_stamp(), 0)])
