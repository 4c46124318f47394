"""The two sides that `check` compares: what the text gives, and what the segments hold.

Each side reads through SQL on the caller's thread, and yields the kernel's work as tasks for a worker.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import partial
from itertools import compress, filterfalse, islice
from typing import Any

from tfidf_store.analysis.tokenizer import Tokens
from tfidf_store.database.sql import Row, Sql
from tfidf_store.errors import CorruptStoreError
from tfidf_store.index.damage import reporting_damage
from tfidf_store.index.snapshot import Snapshot
from tfidf_store.kernel import (
    ListBundle,
    SegmentScanner,
    StreamDigester,
    VectorDigester,
    renumber,
    widened,
    zeros,
)
from tfidf_store.models import Progress
from tfidf_store.tables import checksums, documents, log, segments
from tfidf_store.tables.generation import Saved
from tfidf_store.thresholds import THRESHOLDS
from tfidf_store.worker import Worker
from tfidf_store.writing.stored_documents import Stored, ids_of, stored_batches
from tfidf_store.writing.tokenizer_queue import TokenizerQueue
from tfidf_store.writing.vocabulary import NewTokens, Vocabulary

Task = Callable[[], None]

_OTHER_DOCUMENTS = "the index does not list the same documents as the table"


class TextSide:
    """Its arrays have a place for each live document, and its lists hold ids."""

    def __init__(self, sql: Sql, snapshot: Snapshot, vocabulary: Vocabulary) -> None:
        self.digester = StreamDigester()
        self.lengths = zeros("I", 0)
        self.metadata_count = 0
        self.changed: list[str] = []
        self.changed_metadata: list[str] = []
        self.wrongly_logged: list[str] = []
        self._sql, self._snapshot, self._vocabulary = sql, snapshot, vocabulary
        self._live_docs = compress(range(snapshot.doc_count), snapshot.live_mask())
        entries = log.entries_after(sql, snapshot.generation.header.version)
        self._streams = {entry.document: entry.stream for entry in entries if entry.change == log.ADDED}

    def tasks(self, worker: Worker, progress: Progress | None) -> Iterator[Task]:
        vocabulary = self._vocabulary
        for stored, found, _ in self._tokenized(worker, progress):
            docs = list(islice(self._live_docs, len(stored.numbers)))
            if self._snapshot.doc_ids.numbers(docs) != stored.numbers:
                raise CorruptStoreError(_OTHER_DOCUMENTS)
            self.lengths += found.lengths
            # The worker gets a copy of the numbers, since the array moves as it grows.
            yield partial(self._digest, found, vocabulary.numbers[:], vocabulary.token_count)
            if docs[-1] >= self._snapshot.flushed_count:
                yield partial(
                    self._compare_log, stored, found, bisect_left(docs, self._snapshot.flushed_count)
                )
        if next(self._live_docs, None) is not None or len(self.lengths) != self._snapshot.live_count:
            raise CorruptStoreError(_OTHER_DOCUMENTS)

    def _tokenized(
        self, worker: Worker, progress: Progress | None
    ) -> Iterator[tuple[Stored, Tokens, NewTokens]]:
        queue = TokenizerQueue[Stored](self._sql, self._vocabulary, worker)
        for stored in stored_batches(self._sql, progress):
            queue.put(stored, *stored.words(self._snapshot.settings.analyzer))
            self._test_checksums(stored.rows)
            yield from queue.take(wait=False)
        yield from queue.take(wait=True)

    def _test_checksums(self, rows: list[Row]) -> None:
        self.changed += ids_of(filterfalse(checksums.is_sound, rows))
        described = [row for row in rows if row[5]]
        self.changed_metadata += ids_of(filterfalse(documents.has_sound_metadata, described))
        self.metadata_count += len(described)

    def _digest(self, found: Tokens, numbers: Any, token_count: int) -> None:
        renumber(found.stream, numbers)
        self.digester.add(found.stream, found.ends, token_count)

    def _compare_log(self, stored: Stored, found: Tokens, first_place: int) -> None:
        ids = ids_of(stored.rows)
        for place in range(first_place, len(ids)):
            stream = found.stream[found.ends[place - 1] if place else 0 : found.ends[place]]
            if stream.tobytes() != self._streams.get(stored.numbers[place]):
                self.wrongly_logged.append(ids[place])


class IndexSide:
    """Its arrays have a place for each flushed doc id."""

    def __init__(self, sql: Sql, snapshot: Snapshot) -> None:
        generation, header = snapshot.generation, snapshot.generation.header
        self._sql, self._segments = sql, generation.segments
        formula = snapshot.settings.cosine.formula(header.live_count)
        if header.is_exact:
            idfs = formula.idf_table(generation.array(sql, Saved.DFS))
        else:
            idfs = widened(generation.references(sql))
        self.postings = zeros("Q", header.doc_count)
        self.vectors = VectorDigester(header.doc_count, formula, idfs)

    def posting_tasks(self) -> Iterator[Task]:
        with reporting_damage():
            for segment in self._segments:
                rows = segments.scan_postings(self._sql, segment.number)
                scanner = SegmentScanner(rows, segment.first_doc, segment.doc_stop)
                while bundle := ListBundle(scanner, THRESHOLDS.rows_per_read * THRESHOLDS.row_bytes):
                    yield partial(bundle.add_to, self.postings)

    def vector_tasks(self) -> Iterator[Task]:
        with reporting_damage():
            for segment in self._segments:
                rows = segments.scan_vectors(self._sql, segment.number)
                while some := list(islice(rows, THRESHOLDS.rows_per_read)):
                    yield partial(self.vectors.add, some, segment.first_doc, segment.doc_stop)
                yield partial(self._require_vectors, segment.doc_stop)

    def _require_vectors(self, doc_stop: int) -> None:
        if self.vectors.doc != doc_stop:
            raise CorruptStoreError("a document's vector is missing")
