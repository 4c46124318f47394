"""One write. A small one only appends to the log; one that would overfill the log flushes it."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from tfidf_store import validation
from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.analysis.tokenizer import field_text
from tfidf_store.database import reentry
from tfidf_store.database.sql import Sql
from tfidf_store.errors import CorruptStoreError, StorageError
from tfidf_store.index.damage import reporting_damage
from tfidf_store.index.reader import Reader
from tfidf_store.index.settings import write_settings
from tfidf_store.models import Document
from tfidf_store.rankings import Ranking
from tfidf_store.tables import catalog, documents, followed, log, origins, ownership, passages
from tfidf_store.tables.documents import Batch
from tfidf_store.tables.format import first_number
from tfidf_store.tables.generation import Header, write_header
from tfidf_store.tables.log import Change, Head
from tfidf_store.writing.appender import Appender
from tfidf_store.writing.vocabulary import Vocabulary

if TYPE_CHECKING:
    from tfidf_store.writing.flush import Flush


first_added: dict[Sql, dict[int, int]] = {}
"""For each transaction under way, the lowest number that it has given to a document in each collection."""


class WriterState:
    """What one write leaves for the next. Only the holder of SQLite's write lock touches it."""

    def __init__(self, name: str, reader: Reader) -> None:
        self.name = name
        """The collection's, or "" for the default one."""
        self.reader = reader
        self.left: tuple[Head, Vocabulary] | None = None

    def take_vocabulary(self, sql: Sql, head: Head) -> Vocabulary:
        """Return the last write's vocabulary if it still holds. It is gone unless this write ends well."""
        left, self.left = self.left, None
        if left and left[0] == head:
            return left[1]
        with reporting_damage():
            flushed = self.reader.generation(sql)
            if left and left[1].generation is flushed and log.holds(sql, left[0].number, left[0].stamp):
                vocabulary, known = left[1], left[0].number
            else:
                vocabulary, known = Vocabulary(flushed), flushed.header.version
            vocabulary.logged.update(log.new_tokens_after(sql, known))
            flushed.require_possible(vocabulary.logged.values(), len(vocabulary.logged), head.next_token)
        vocabulary.next_token = max(head.next_token, 1)
        return vocabulary


class Writer:
    """Keeps documents and index in step, inside a transaction that the caller holds."""

    def __init__(self, sql: Sql, state: WriterState) -> None:
        self.sql = sql
        self._state = state
        head = log.head(sql, state.left[0] if state.left else None)
        self._go_on_from(head, state.take_vocabulary(sql, head))
        self.next_number = self._log.head.next_document
        """No document has had this number or a higher one."""
        self._flush: Flush | None = None
        self._flushing: ExitStack | None = None
        self._merges_fully = self._has_failed = False
        self.is_following = False
        """Whether it applies the changes of a followed table, which alone may change such a collection."""

    def add(self, batch: Batch, before_replacing: Callable[[list[int]], None] | None = None) -> None:
        """Add documents. Each replaces the one with its id, and that one's chunks.

        `before_replacing` sees the numbers of those first, and may raise.
        """
        if len(set(batch.ids)) < len(batch.ids):
            last = sorted({id: place for place, id in enumerate(batch.ids)}.values())
            batch = Batch._make([column[place] for place in last] for column in batch)
        replaced = ownership.replaced_by(self.sql, batch)
        if replaced and before_replacing:
            before_replacing(replaced)
        self.remove(replaced)
        numbers = range(self.next_number, self.next_number + len(batch.ids))
        utf8 = list(map(str.encode, batch.texts))
        if self._flush or not self._log.has_room(len(utf8), self._indexed_size(batch, utf8)):
            self.flush().add(numbers, batch, utf8)
        else:
            self._log.add(batch, utf8)
        self.next_number = numbers.stop
        firsts, collection = first_added.get(self.sql, {}), self.sql.collection
        firsts[collection] = min(firsts.get(collection, numbers.start), numbers.start)
        documents.add(self.sql, numbers, batch, utf8)

    def remove(self, numbers: list[int]) -> None:
        """Remove live documents, given in ascending order. Each `add` calls this too."""
        if not self.is_following:
            followed.refuse_other_writes(self.sql)
        if not numbers:
            return
        logged = 0
        while logged < len(numbers) and not self._flush and self._log.has_room(len(numbers) - logged):
            self._log.remove(numbers[logged])
            logged += 1
        if logged < len(numbers):
            self.flush().remove(numbers[logged:])
        documents.remove(self.sql, numbers)

    def set_metadata(self, encoded: dict[int, str]) -> None:
        """Give some documents new metadata. One whose searchable fields change gets a new number."""
        followed.refuse_other_writes(self.sql)
        fields = self._vocabulary.generation.settings.analyzer.fields
        reindexed = with_new_words(self.sql, fields, encoded) if fields else {}
        for number in sorted(encoded.keys() - reindexed.keys()):
            documents.set_metadata(self.sql, number, encoded[number])
            self.note_edit(number)
        for batch, numbers in relabelled(self.sql, reindexed):
            originals = documents.field_values(self.sql, "original", numbers)
            set_keys = documents.field_values(self.sql, "set_keys", numbers)
            self.add(batch)
            first = self.next_number - len(numbers)
            documents.set_originals(self.sql, first, originals)
            documents.save_set_keys(self.sql, enumerate(set_keys, first))

    def note_edit(self, number: int) -> None:
        """Tell readers that what filters know of a document has changed."""
        self._log.note_edit(number)
        if not self._log.has_room(0):
            self.flush()

    def optimize(self) -> None:
        """Merge what can be merged, and drop every trace of removed documents."""
        self._merges_fully = True
        self.flush()

    def flush(self) -> "Flush":
        """Return the flush that this write ends with, beginning it if need be."""
        self._require_sound()
        if self._flush is None:
            from tfidf_store.writing.flush import Flush

            self._flushing = ExitStack()
            self._flushing.enter_context(self.sql.large_cache())
            self._flush = Flush(self.sql, self._log.head, self._vocabulary)
            self._flushing.callback(self._flush.close)
        return self._flush

    def finish(self) -> None:
        """Complete the index for what has been written so far. The write may go on afterwards."""
        self._require_sound()
        if self._flush:
            self._has_failed = True
            head = self._log.head._replace(next_document=self.next_number)
            head = self._flush.finish(head, fully=self._merges_fully)
            generation = self._state.reader.generation(self.sql)
            self._go_on_from(head, self._vocabulary.carry_over(generation, self._flush.dfs))
            self.close()
            self._has_failed = False

    def leave_state(self) -> None:
        self._state.left = self._log.head, self._vocabulary

    def close(self) -> None:
        if self._flushing:
            self._flushing.close()
        self._flush = self._flushing = None

    def _go_on_from(self, head: Head, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._log = Appender(self.sql, head, self._vocabulary)

    def _require_sound(self) -> None:
        """The user's code may have swallowed an error from `finish`."""
        if self._has_failed:
            raise StorageError("an earlier error left this write unfinished, so it is undone; start it again")

    def _indexed_size(self, batch: Batch, utf8: Sequence[bytes]) -> int:
        size = sum(map(len, utf8)) + sum(map(len, filter(None, batch.titles)))
        has_fields = self._vocabulary.generation.settings.analyzer.fields
        return size + sum(map(len, batch.metadata)) if has_fields else size


@contextmanager
def writing(sql: Sql, state: WriterState) -> Iterator[Writer]:
    """Make one write, in a transaction that the caller holds."""
    writer, driver = Writer(sql, state), sql.driver
    try:
        reentry.under_way[driver] = sql.collection, writer.finish
        yield writer
        writer.finish()
        writer.leave_state()
    finally:
        reentry.under_way.pop(driver, None)
        writer.close()


def start_index(sql: Sql, name: str, analyzer: Analyzer, ranking: Ranking) -> None:
    """Save a collection's settings, and put an empty index in the place of any other."""
    base = first_number(sql.collection)
    used = documents.last_number(sql), origins.last_number(sql), passages.last_document(sql)
    next_document = max(base, *used) + 1
    catalog.clear_index(sql)
    write_settings(sql, name, analyzer, ranking)
    head = Head(base + 1, log.new_stamp(), 0, next_document, 1)
    write_header(sql, Header(head.number, head.stamp))
    log.append(sql, head, Change())


def with_new_words(sql: Sql, fields: Iterable[str], encoded: dict[int, str]) -> dict[int, str]:
    """Return those of the documents, each with its new metadata, in which a searchable field differs."""
    try:
        stored = documents.field_values(sql, "metadata", list(encoded))
    except CorruptStoreError:  # Nobody knows which words damaged metadata had.
        return encoded
    changed = {}
    for number, old in zip(encoded, stored, strict=True):
        new = json.loads(encoded[number] or "{}")
        if any(field_text(old or {}, key) != field_text(new, key) for key in fields):
            changed[number] = encoded[number]
    return changed


def relabelled(sql: Sql, encoded: dict[int, str]) -> Iterator[tuple[Batch, list[int]]]:
    """Yield the documents with their new metadata, a batch at a time, and their present numbers."""

    def read(number: int) -> Document:
        [row] = documents.rows(sql, [number])
        return documents.as_document(row, metadata=json.loads(encoded[number] or "{}"))

    left = list(encoded)
    for batch in validation.batches(map(read, encoded)):
        numbers, left = left[: len(batch.ids)], left[len(batch.ids) :]
        names = documents.field_values(sql, "name", numbers)
        yield batch._replace(names=names), numbers
