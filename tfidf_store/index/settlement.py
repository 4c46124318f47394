"""Folds the log, and any number of further documents, into segments and a new snapshot."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import compress
from typing import NamedTuple

import numpy as np

from tfidf_store.arrays import NO_INTS, Ints, Mask, sizes_of
from tfidf_store.index import merging
from tfidf_store.index.lexicon import Expansion, Lexicon, analyze_each
from tfidf_store.index.norms import SETTLING_TOLERANCE, Norms
from tfidf_store.index.postings import Occurrences, invert
from tfidf_store.index.segment_builder import MAX_SEGMENT_BYTES, SegmentBuilder
from tfidf_store.index.state import Index
from tfidf_store.index.tail import Tail
from tfidf_store.models import Document
from tfidf_store.storage import codec, log, segments, snapshot, tokens, vectors
from tfidf_store.storage.runs import Runs
from tfidf_store.storage.snapshot import Array, Snapshot
from tfidf_store.storage.sql import Sql


class _Inverted(NamedTuple):
    """What is left to do for a batch once its postings are in the builder."""

    documents: Sequence[int]
    lengths: Ints
    tokens: Ints
    dfs: Ints
    vectors: Runs


class Settlement:
    """One such folding. It loads its own Index, so a rollback leaves nothing behind in memory.

    While this thread waits for SQLite, a second one does the NumPy work of the batch before or after.
    """

    def __init__(self, sql: Sql) -> None:
        self._sql = sql
        self._index = index = Index(sql)
        self._builder = SegmentBuilder(index.tail.start)
        self._lexicon: Lexicon | None = None
        self._worker = ThreadPoolExecutor(2, "tfidf-store")
        self._pending: Future[_Inverted] | None = None

        logged = index.documents[index.tail.start :].tolist()
        _, _, runs = self._invert(index.tail.occurrences, index.tail.start, index.slot_count)
        vectors.add(sql, logged, runs)
        vectors.remove(sql, log.removed_since(sql, index.snapshot.settled))
        index.tail = Tail(index.slot_count)

    def add(
        self, numbers: Sequence[int], documents: Sequence[Document], meanwhile: Callable[[], None]
    ) -> None:
        """Index a batch of documents. `meanwhile` is SQL work to overlap with it."""
        analyzer = self._index.settings.analyzer
        if analyzer.ngrams > 1:
            meanwhile()
            expansion = analyze_each(analyzer, self._number, documents)
            self._finish_batch()
        else:
            self._lexicon = self._lexicon or Lexicon(analyzer, self._number)
            scanning = self._worker.submit(self._lexicon.scan, documents)
            meanwhile()
            self._finish_batch()
            expansion = self._lexicon.learn(scanning.result())
        self._pending = self._worker.submit(self._absorb, numbers, expansion, self._index.slot_count)

    def remove(self, numbers: list[int]) -> None:
        """Take out documents, given in ascending order."""
        self._finish_batch()
        index = self._index
        slots = index.slots_of(numbers)
        for batch in index.in_batches(slots):
            np.subtract.at(index.df, index.vectors(batch).keys, np.int32(1))
        index.kill_slots(slots)
        vectors.remove(self._sql, numbers)

    def finish(self, marker: int, *, fully: bool = False) -> None:
        """Save everything, and mark the log as settled with an entry of this number."""
        self._finish_batch()
        self._lexicon = None
        self._write_segment()
        sql, index = self._sql, self._index
        self._save_tokens()
        norms = Norms(index, index.settings.cosine)
        if fully:
            norms.recompute()
        else:
            norms.follow(SETTLING_TOLERANCE, review_all=True)
        listed, remains = merging.merge_as_due(sql, index.segments, index.is_live, fully=fully)
        segments.write_all(sql, listed)
        self._save_snapshot(marker, norms, remains)
        log.mark_settled(sql, marker, keep_history=not fully)

    def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)

    def _number(self, names: list[str]) -> list[int]:
        numbers = self._index.vocabulary.admit(self._sql, names)
        self._index.note_tokens(names, numbers)
        return numbers

    def _absorb(self, numbers: Sequence[int], expansion: Expansion, start: int) -> _Inverted:
        occurrences, lengths = expansion(start)
        return _Inverted(numbers, lengths, *self._invert(occurrences, start, start + len(numbers)))

    def _invert(self, occurrences: Occurrences, start: int, stop: int) -> tuple[Ints, Ints, Runs]:
        postings = invert(occurrences)
        self._builder.add(postings)
        return postings.tokens, sizes_of(postings.bounds), codec.encode_vectors(postings.vectors(start, stop))

    def _finish_batch(self) -> None:
        if self._pending is None:
            return
        batch, self._pending, index = self._pending.result(), None, self._index
        vectors.add(self._sql, list(batch.documents), batch.vectors)
        index.df[batch.tokens] += batch.dfs
        index.add_slots(batch.documents, batch.lengths)
        index.tail = Tail(index.slot_count)
        if self._builder.size >= MAX_SEGMENT_BYTES:
            self._write_segment()

    def _write_segment(self) -> None:
        index = self._index
        if index.slot_count > self._builder.start:
            number = merging.next_number(index.segments)
            index.segments.append(self._builder.write(self._sql, number, index.slot_count))
            self._builder = SegmentBuilder(index.slot_count)

    def _save_tokens(self) -> None:
        """A token is in the table exactly while its settled df is above 0."""
        sql, df, before = self._sql, self._index.df, self._index.saved(Array.DF)
        changed = ((df[: len(before)] != before) & (before > 0)).nonzero()[0]
        is_live = df[changed] > 0
        tokens.remove(sql, changed[~is_live].tolist())
        tokens.set_dfs(sql, changed[is_live].tolist(), df[changed[is_live]].tolist())
        new = self._index.vocabulary.new
        dfs = df[list(new.values())].tolist()
        tokens.add(sql, list(compress(new.values(), dfs)), list(compress(new, dfs)), list(filter(None, dfs)))

    def _save_snapshot(self, marker: int, norms: Norms, remains: Mask) -> None:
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
            snapshot.write_array(self._sql, array, values, index.saved(array))
        epoch = index.snapshot.epoch if remains.all() else log.new_stamp()
        bound = norms.floor, norms.least_documents, norms.is_exact
        snapshot.write(self._sql, Snapshot(marker, epoch, int(remains.sum()), len(index.df), *bound))
