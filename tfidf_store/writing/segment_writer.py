"""Makes new segments of documents' tokens. A worker runs the kernel, and the caller runs the SQL."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from tfidf_store.analysis.tokenizer import Tokens
from tfidf_store.database.sql import Sql
from tfidf_store.kernel import Inverter, Vectorizer, renumber, zeros
from tfidf_store.tables import segments
from tfidf_store.tables.segments import Segment
from tfidf_store.thresholds import THRESHOLDS
from tfidf_store.worker import Task, Worker


class SegmentWriter:
    def __init__(self, sql: Sql, worker: Worker, listed: list[Segment], dfs: Any) -> None:
        self.segments = list(listed)
        """The old segments, and the new ones that have been ended."""
        self.dfs = dfs
        """Every token's df. The worker counts new documents in, so it is right only after `wait_for_dfs`."""
        self.free_segment_numbers = segments.new_numbers(sql)
        self._sql, self._worker = sql, worker
        self._vectorizer = Vectorizer()
        self._workspace = zeros("Q", 0)
        self._unsaved: deque[tuple[Task[Any], Callable[[Any], None]]] = deque()
        self._counted: Task[Any] | None = None
        self._begin_segment()

    def _begin_segment(self) -> None:
        self._number = next(self.free_segment_numbers)
        self._batches: list[tuple[Any, Any]] = []
        self._doc_count = self._occurrences = self._token_count = 0

    def add(self, tokens: Tokens, numbers: Any, token_count: int) -> None:
        """Take documents. `numbers` has the store's number for each token, or is None if they have those."""
        is_first = not self._batches

        def vectorize() -> list[tuple[int, bytearray]]:
            if numbers is not None:
                renumber(tokens.stream, numbers)
            if is_first:
                self._vectorizer.start_segment(THRESHOLDS.row_bytes)
            self.dfs.extend(zeros("I", token_count - len(self.dfs)))
            self._vectorizer.add(tokens.stream, tokens.ends, self.dfs)
            return self._vectorizer.rows.take()

        self._counted = self._worker.submit(vectorize)
        self._unsaved.append((self._counted, partial(segments.add_vectors, self._sql, self._number)))
        self._batches.append((tokens.stream, tokens.ends))
        self._doc_count += len(tokens.ends)
        self._occurrences += len(tokens.stream) + len(tokens.ends)
        self._token_count = max(self._token_count, token_count)
        if self._occurrences >= THRESHOLDS.segment_occurrences:
            self.end_segment()

    def end_segment(self) -> None:
        """Have the documents so far inverted."""
        if self._batches:
            self.segments = self.with_open_segment()
            invert = partial(self._invert, self._batches, self._occurrences, self._token_count)
            self._unsaved.append(
                (self._worker.submit(invert), partial(self._save_postings, len(self.segments) - 1))
            )
            self._begin_segment()

    def with_open_segment(self) -> list[Segment]:
        """Return the segments, and last the one being made, of which only vectors are stored yet."""
        first_doc = self.segments[-1].doc_stop if self.segments else 0
        return [*self.segments, Segment(self._number, first_doc, first_doc + self._doc_count, 0)]

    def wait_for_dfs(self) -> None:
        """Wait until all documents have been counted. The last segment's inversion may still go on."""
        if self._counted:
            self._counted.result()

    def save(self, *, wait: bool) -> None:
        """Store the rows that the worker has made, or else all of them."""
        while self._unsaved and (wait or self._unsaved[0][0].done()):
            future, store = self._unsaved.popleft()
            store(future.result())

    def _invert(self, batches: list[Any], occurrences: int, token_count: int) -> deque[list[Any]]:
        if len(self._workspace) < (size := min(occurrences, THRESHOLDS.sorted_occurrences)):
            self._workspace = zeros("Q", size)
        inverter = Inverter(batches, token_count, THRESHOLDS.row_bytes, self._workspace)
        chunks: deque[list[Any]] = deque()
        while not self._worker.is_stopping and (rows := inverter.next_rows()) is not None:
            chunks.append(rows)
        return chunks

    def _save_postings(self, place: int, chunks: deque[list[Any]]) -> None:
        segment, size = self.segments[place], 0
        while chunks:
            size += segments.add_postings(self._sql, segment.number, chunks.popleft())
        self.segments[place] = segment._replace(size=size)
