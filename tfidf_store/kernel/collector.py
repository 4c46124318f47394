"""Keeps the documents that may be among the best k, and the threshold that others must beat."""

import math

from tfidf_store.kernel import cython
from tfidf_store.kernel.buffers import f64s, u32s, zeros
from tfidf_store.kernel.types import Array, bint, f64, i64, p_f64, p_u32, u32

TIE = 1e-12
"""Scores this close, as a share of their size, differ by rounding alone and count as equal."""
WEIGHTLESS = 1e-200
"""The score of a match that weighs nothing. It is above 0, yet vanishes beside any real score."""
NEGLIGIBLE = cython.declare(f64, 1e-100)
LEAST_SCORE = cython.declare(f64, WEIGHTLESS)


@cython.final
@cython.cclass
class Collector:
    """Documents come in ascending order, so one that only ties with the k-th best has lost."""

    k: i64
    slack: f64
    threshold = cython.declare(f64, visibility="readonly")
    heap_buffer: Array
    heap: p_f64
    """The best k scores, the lowest first."""
    doc_buffer: Array
    score_buffer: Array
    docs: p_u32
    scores: p_f64
    size: i64
    capacity: i64

    def __init__(self, k: i64, slack: f64, threshold: f64) -> None:
        """The threshold rises to `slack` times the k-th best score. With k = 0 it stays, and all are kept."""
        self.k = k
        self.slack = slack
        self.threshold = threshold
        self.heap_buffer = zeros("d", k)
        self.heap = f64s(self.heap_buffer)
        self.size = self.capacity = 0
        self.doc_buffer = zeros("I", 0)
        self.score_buffer = zeros("d", 0)

    def candidates(self) -> tuple[Array, Array]:
        """Return the documents that reach the threshold, in ascending order, and their scores."""
        self._drop_beaten()
        return self.doc_buffer[: self.size], self.score_buffer[: self.size]

    @cython.cfunc
    def make_room(self) -> None:
        self._drop_beaten()
        if 2 * self.size >= self.capacity:
            more: i64 = max(self.capacity, 128)
            self.doc_buffer.extend(zeros("I", more))
            self.score_buffer.extend(zeros("d", more))
            self.docs = u32s(self.doc_buffer)
            self.scores = f64s(self.score_buffer)
            self.capacity += more

    @cython.cfunc
    @cython.nogil
    def has_room(self) -> bint:
        return self.size < self.capacity

    @cython.cfunc
    @cython.nogil
    def add(self, doc: u32, score: f64) -> cython.void:
        self.docs[self.size] = doc
        self.scores[self.size] = score
        self.size += 1
        if self.k and score > self.heap[0]:
            self._replace_lowest(score)
            self.threshold = max(self.threshold, self.heap[0] * self.slack)

    @cython.cfunc
    @cython.nogil
    def _replace_lowest(self, score: f64) -> cython.void:
        heap: p_f64 = self.heap
        parent: i64 = 0
        child: i64 = 1
        while child < self.k:
            child += child + 1 < self.k and heap[child + 1] < heap[child]
            if heap[child] >= score:
                break
            heap[parent] = heap[child]
            parent = child
            child = 2 * parent + 1
        heap[parent] = score

    @cython.cfunc
    def _drop_beaten(self) -> None:
        least: f64 = self.threshold * (1 - 1e-11)
        kept: i64 = 0
        i: i64
        for i in range(self.size if self.k else 0):
            self.docs[kept] = self.docs[i]
            self.scores[kept] = self.scores[i]
            kept += self.scores[i] >= least
        if self.k:
            self.size = kept


def in_order(docs: Array, scores: Array, k: int, scale: f64, most: f64) -> list[tuple[int, float]]:
    """Return the first k by score, then by age, with scores scaled and capped, and ties made equal."""
    least_equal: f64 = math.inf
    same: f64 = 1 - TIE
    shown: f64 = 0
    score: f64
    ranked: list[tuple[float, int]] = []
    for score, doc in sorted(zip(scores, docs), reverse=True):  # noqa: B905
        if score < least_equal:
            following: f64 = min(score * scale, most) if score > NEGLIGIBLE else 0.0
            if len(ranked) >= k and following != shown:
                break
            shown = following
        least_equal = score * same
        ranked.append((-shown, doc))
    ranked.sort()
    return [(doc, 0 - negated) for negated, doc in ranked[:k]]
