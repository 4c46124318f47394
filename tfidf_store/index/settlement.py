"""Folds the log, and any number of further documents, into segments and a new snapshot."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from tfidf_store.arrays import NO_INTS, Mask, distinct
from tfidf_store.database.sql import Sql
from tfidf_store.index import merging
from tfidf_store.index.lexicon import Lexicon
from tfidf_store.index.norms import SETTLING_TOLERANCE, Norms
from tfidf_store.index.pipeline import Pipeline
from tfidf_store.index.reading import in_batches, vectors_of
from tfidf_store.index.segment_builder import MAX_SEGMENT_BYTES, SegmentBuilder
from tfidf_store.index.state import Index
from tfidf_store.index.tail import Tail, unpack
from tfidf_store.index.vocabulary import SettledNumbers
from tfidf_store.tables import log, segments, snapshot, tokens, vectors
from tfidf_store.tables.documents import Batch
from tfidf_store.tables.snapshot import Array, Snapshot


class Settlement:
    """One such folding. It loads its own Index, so a rollback leaves nothing behind in memory."""

    def __init__(self, sql: Sql, numbers: SettledNumbers) -> None:
        self._sql = sql
        self._index = index = Index(sql, with_log=False, numbers=numbers)
        self._saved = {
            Array.DOCUMENTS: index.documents,  # It only grows.
            Array.LENGTHS: index.lengths.copy(),
            Array.DF: index.df.copy(),
        }
        self._pipeline = Pipeline(Lexicon(index.settings.analyzer, self._number), index.slot_count)

    def take_log(self) -> None:
        """Redo the log's writes in bulk."""
        index = self._index
        entries = log.since(self._sql, index.version + 1)
        if added := [entry for entry in entries if entry.change == log.ADDED]:
            occurrences = unpack(added, index.vocabulary, index.slot_count)
            index.note_new_tokens()
            lengths = np.array([entry.length for entry in added], np.int32)
            self._pipeline.put_analyzed([entry.number for entry in added], lambda _: (occurrences, lengths))
        if removed := [entry.document or 0 for entry in entries if entry.change == log.REMOVED]:
            self.remove(sorted(removed))

    def add(self, numbers: Sequence[int], batch: Batch) -> None:
        """Start indexing a batch of documents."""
        self._pipeline.put(numbers, batch.titles, batch.texts)
        self._save_batches(all=False)
        if self._pipeline.builder.size >= MAX_SEGMENT_BYTES:
            self._write_segment()

    def remove(self, numbers: list[int]) -> None:
        """Take out documents, given in ascending order."""
        index = self._index
        if not index.slot_count or numbers[-1] > index.documents[-1]:
            self._save_batches(all=True)
        slots = index.slots_of(numbers)
        for batch in in_batches(index, slots):
            np.subtract.at(index.df, vectors_of(index, batch).keys, np.int32(1))
        index.kill_slots(slots)
        vectors.remove(self._sql, numbers)

    def finish(self, marker: int, *, fully: bool = False) -> int:
        """Save everything, and mark the log as settled with an entry of this number. Return the new stamp."""
        sql, index = self._sql, self._index
        self._write_segment()
        self._save_tokens()
        norms = Norms(index, index.settings.cosine)
        if fully:
            norms.recompute()
        else:
            norms.follow(SETTLING_TOLERANCE, review_all=True)
        listed, remains = merging.merge_as_due(sql, index.segments, index.is_live, fully=fully)
        segments.write_all(sql, listed)
        log.mark_settled(sql, marker, keep_history=not fully)
        return self._save_snapshot(marker, norms, remains)

    def close(self) -> None:
        self._pipeline.close()
        del self._pipeline  # It points back here, so the index would stay in memory until the collector ran.

    def _number(self, names: list[str]) -> list[int]:
        numbers = self._index.vocabulary.admit(self._sql, names)
        self._index.note_new_tokens()
        return numbers

    def _save_batches(self, *, all: bool) -> None:
        index = self._index
        for batch in self._pipeline.take(all=all):
            vectors.add(self._sql, batch.documents, batch.vectors)
            index.df[batch.tokens] += batch.dfs
            index.add_slots(batch.documents, batch.lengths)
            index.tail = Tail(index.slot_count)

    def _write_segment(self) -> None:
        self._save_batches(all=True)
        index, builder = self._index, self._pipeline.builder
        if index.slot_count > builder.start:
            index.segments.append(
                builder.write(self._sql, merging.next_number(index.segments), index.slot_count)
            )
            self._pipeline.builder = SegmentBuilder(index.slot_count)

    def _save_tokens(self) -> None:
        """A token is in the table exactly while its settled df is above 0."""
        sql, df, before = self._sql, self._index.df, self._saved[Array.DF]
        changed = ((df[: len(before)] != before) & (before > 0)).nonzero()[0]
        dead, changed = changed[df[changed] == 0].tolist(), changed[df[changed] > 0]
        removed = tokens.names(sql, dead).values()
        tokens.remove(sql, dead)
        changes = df[changed] - before[changed]
        for change in distinct(changes).tolist():
            tokens.add_to_df(sql, changed[changes == change].tolist(), change)
        vocabulary = self._index.vocabulary
        added = dict(compress(vocabulary.new.items(), df[list(vocabulary.new.values())].tolist()))
        numbers = list(added.values())
        tokens.add(sql, numbers, list(added), df[numbers].tolist())
        vocabulary.settled.follow(added, removed)

    def _save_snapshot(self, marker: int, norms: Norms, remains: Mask) -> int:
        index = self._index
        slots: Mask | slice = slice(None) if remains.all() else remains
        for array, values in (
            (Array.DOCUMENTS, index.documents[slots]),
            (Array.LENGTHS, index.lengths[slots]),
            (Array.SQUARES, norms.squares[slots]),
            (Array.DF, index.df),
            (Array.IS_SPELLING, index.is_spelling if index.settings.analyzer.language else NO_INTS),
            (Array.REFERENCE, NO_INTS if norms.is_exact else norms.reference),
        ):
            saved = self._saved[array] if array in self._saved else index.saved(array)
            snapshot.write_array(self._sql, array, values, saved)
        stamp = log.new_stamp()
        epoch = index.snapshot.epoch if remains.all() else stamp
        bound = norms.floor, norms.least_documents, norms.is_exact
        snapshot.write(self._sql, Snapshot(marker, stamp, epoch, int(remains.sum()), len(index.df), *bound))
        return stamp
