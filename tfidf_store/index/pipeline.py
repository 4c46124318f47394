"""Inverts batches of documents on two threads, while the caller's thread reads documents and runs SQL.

A batch is scanned on one thread, has its new tokens numbered on the caller's, and is inverted on the other.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from tfidf_store.arrays import Ints, sizes_of
from tfidf_store.index.lexicon import Expansion, Lexicon, Scan
from tfidf_store.index.postings import invert
from tfidf_store.index.segment_builder import SegmentBuilder
from tfidf_store.tables import codec
from tfidf_store.tables.runs import Runs


class Inverted(NamedTuple):
    """What is left to save of a batch once its postings are in the builder."""

    documents: Sequence[int]
    lengths: Ints
    tokens: Ints
    dfs: Ints
    vectors: Runs


class Pipeline:
    def __init__(self, lexicon: Lexicon, start: int) -> None:
        self.builder = SegmentBuilder(start)
        """It may be written or replaced only when nothing is under way."""
        self._lexicon = lexicon
        self._next_slot = start
        self._scanner, self._inverter = (ThreadPoolExecutor(1, "tfidf-store") for _ in range(2))
        self._scans: deque[tuple[Sequence[int], Future[Scan]]] = deque()
        self._inversions: deque[Future[Inverted]] = deque()

    def put(self, documents: Sequence[int], titles: Sequence[str | None], texts: Sequence[str]) -> None:
        self._scans.append((documents, self._scanner.submit(self._lexicon.scan, titles, texts)))

    def put_analyzed(self, documents: Sequence[int], expansion: Expansion) -> None:
        """Go on with a batch whose tokens have numbers. No earlier one may be waiting for them."""
        self._inversions.append(self._inverter.submit(self._invert, documents, expansion, self._next_slot))
        self._next_slot += len(documents)

    def take(self, *, all: bool) -> Iterator[Inverted]:
        """Yield finished batches in order. Unless all are wanted, each thread is left one to work on."""
        left = 0 if all else 1
        while len(self._scans) > left:
            documents, scan = self._scans.popleft()
            self.put_analyzed(documents, self._lexicon.learn(scan.result()))
        while len(self._inversions) > left:
            yield self._inversions.popleft().result()

    def close(self) -> None:
        for executor in (self._scanner, self._inverter):
            executor.shutdown(cancel_futures=True)

    def _invert(self, documents: Sequence[int], expansion: Expansion, start: int) -> Inverted:
        occurrences, lengths = expansion(start)
        postings = invert(occurrences)
        self.builder.add(postings)
        vectors = codec.encode_vectors(postings.vectors(start, start + len(documents)))
        return Inverted(documents, lengths, postings.tokens, sizes_of(postings.bounds), vectors)
