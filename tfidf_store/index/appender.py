"""Turns small changes into log entries, for as long as the log has room."""

from collections.abc import Iterable, Iterator

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.database.sql import Sql, to_json
from tfidf_store.index.tail import MAX_OCCURRENCES, pack
from tfidf_store.index.vocabulary import SettledNumbers
from tfidf_store.tables import codec, log, vectors
from tfidf_store.tables.documents import Batch
from tfidf_store.tables.log import Entry, Head

MAX_BACKLOG = 140_000
"""How much the log may hold, in tokens. A new process reads all of it before its first search."""

_LARGE_STORE = 1_000_000
"""A store of this many documents keeps half the log, as its arrays take a new process longer."""
_ENTRY_COST = 50
_CHARACTERS_PER_TOKEN = 16
_OCCURRENCE_BYTES_PER_TOKEN = 32

_Change = tuple[int, int, int | None, str, bytes | None, bytes | None]
"""A log entry's fields from `document` on."""


class Appender:
    """Each method says whether the log had room. One that adds or removes writes nothing if it had not."""

    def __init__(self, sql: Sql, head: Head, analyzer: Analyzer, numbers: SettledNumbers) -> None:
        self._sql, self._analyzer, self._numbers = sql, analyzer, numbers
        self.next_number = head.number + 1
        self._backlog = head.backlog
        self._limit = MAX_BACKLOG / (1 + min(head.slot_count / _LARGE_STORE, 1))

    def add(self, batch: Batch) -> bool:
        likely_cost = _ENTRY_COST * len(batch.ids) + sum(map(len, batch.texts)) // _CHARACTERS_PER_TOKEN
        return self._backlog + likely_cost <= self._limit and self._append(self._additions(batch))

    def remove(self, documents: list[int]) -> bool:
        likely_cost = 2 * _ENTRY_COST * len(documents)
        return self._backlog + likely_cost <= self._limit and self._append(self._removals(documents))

    def note_edit(self, document: int) -> bool:
        self._backlog += _ENTRY_COST
        log.append(self._sql, [Entry(self.next_number, log.new_stamp(), self._backlog, document, log.EDITED)])
        self.next_number += 1
        return self._backlog <= self._limit

    def skip(self, count: int) -> None:
        """Leave numbers to documents that go straight into a settlement."""
        self.next_number += count

    def note_settlement(self) -> None:
        """Go on after the entry that marks a settlement."""
        self.next_number, self._backlog = self.next_number + 1, 0

    def _additions(self, batch: Batch) -> Iterator[_Change | None]:
        analyzer = self._analyzer
        for number, analysis in enumerate(map(analyzer.analyze, batch.titles, batch.texts), self.next_number):
            if max(len(analysis.tokens), analysis.length + analyzer.title_weight) < MAX_OCCURRENCES:
                names, occurrences, positions = pack(analysis)
                held = to_json(self._numbers.of(self._sql, names))
                yield number, log.ADDED, analysis.length, held, occurrences, positions
            else:
                yield None

    def _removals(self, documents: list[int]) -> Iterator[_Change]:
        for document in documents:
            held = log.tokens_of(self._sql, document)
            held = held or to_json(codec.tokens_in_vector(*vectors.read(self._sql, [document])))
            yield document, log.REMOVED, None, held, None, None

    def _append(self, changes: Iterable[_Change | None]) -> bool:
        entries, backlog = [], self._backlog
        for number, change in enumerate(changes, self.next_number):
            if change is None:
                return False
            _, _, _, held, occurrences, _ = change
            backlog += _ENTRY_COST + held.count(",") + len(occurrences or b"") // _OCCURRENCE_BYTES_PER_TOKEN
            if backlog > self._limit:
                return False
            entries.append(Entry(number, log.new_stamp(), backlog, *change))
        log.append(self._sql, entries)
        self.next_number, self._backlog = self.next_number + len(entries), backlog
        return True
