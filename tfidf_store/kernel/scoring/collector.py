"""Keeps the documents that may be among the best k, and the threshold that others must beat."""

import math

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.buffers import f64s, u32s, zeros
from tfidf_store.kernel.base.sorting import smaller_gap
from tfidf_store.kernel.base.types import Array, bint, f64, i64, p_f64, p_u32, u32

TIE = 1e-12
"""Scores this close, as a share of their size, differ by rounding alone and count as equal."""
WEIGHTLESS = 1e-200
"""The score of a match that weighs nothing. It is above 0, yet vanishes beside any real score."""
NEGLIGIBLE = cython.declare(f64, 1e-100)
LEAST_TIED = cython.declare(f64, 1 - TIE)
INFINITE_SCORE = cython.declare(f64, math.inf)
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
        self.size = 0
        self.capacity = 48
        self.doc_buffer = zeros("I", self.capacity)
        self.score_buffer = zeros("d", self.capacity)
        self.docs = u32s(self.doc_buffer)
        self.scores = f64s(self.score_buffer)

    def candidates(self) -> tuple[Array, Array]:
        """Return the documents that reach the threshold, in ascending order, and their scores."""
        self._drop_beaten()
        return self.doc_buffer[: self.size], self.score_buffer[: self.size]

    @cython.cfunc
    def make_room(self) -> None:
        self._drop_beaten()
        if 2 * self.size >= self.capacity:
            self.doc_buffer *= 2
            self.score_buffer *= 2
            self.docs = u32s(self.doc_buffer)
            self.scores = f64s(self.score_buffer)
            self.capacity *= 2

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


@cython.ccall
def sort_by_score(doc_buffer: Array, score_buffer: Array) -> None:
    """Put two arrays in order, by Shell's sort: the highest score first, and then the lowest doc id."""
    docs: p_u32 = u32s(doc_buffer)
    scores: p_f64 = f64s(score_buffer)
    count: i64 = min(len(doc_buffer), len(score_buffer))
    gap: i64 = smaller_gap(count)
    at: i64
    while gap:
        for at in range(gap, count):
            doc: u32 = docs[at]
            score: f64 = scores[at]
            before: i64 = at - gap
            while before >= 0 and (
                scores[before] < score or (scores[before] == score and docs[before] > doc)
            ):
                docs[before + gap] = docs[before]
                scores[before + gap] = scores[before]
                before -= gap
            docs[before + gap] = doc
            scores[before + gap] = score
        gap = smaller_gap(gap)


def in_order(
    doc_buffer: Array, score_buffer: Array, k: i64, scale: f64, most: f64
) -> list[tuple[int, float]]:
    """Return the first k by score, then by age, with scores scaled and capped, and ties made equal.

    It uses the two arrays up.
    """
    sort_by_score(doc_buffer, score_buffer)
    docs: p_u32 = u32s(doc_buffer)
    scores: p_f64 = f64s(score_buffer)
    count: i64 = min(len(doc_buffer), len(score_buffer))
    least_equal: f64 = INFINITE_SCORE
    shown: f64 = 0
    at: i64
    for at in range(count):
        if scores[at] < least_equal:
            shown = min(scores[at] * scale, most) if scores[at] > NEGLIGIBLE else 0.0
        least_equal = scores[at] * LEAST_TIED
        scores[at] = shown
    sort_by_score(doc_buffer, score_buffer)
    ranked = []
    for at in range(min(k, count)):
        ranked.append((docs[at], scores[at]))
    return ranked


def corrected_sums(docs: Array, sums: Array, corrections: list[float], flat: dict[int, float]) -> Array:
    """Return each document's sum times its correction, which spares the `flat` part of the sum."""
    corrected_buffer = sums[:]
    corrected: p_f64 = f64s(corrected_buffer)
    at: i64
    for at in range(min(len(sums), len(corrections))):
        if corrected[at] > LEAST_SCORE:
            spared: f64 = flat.get(docs[at], 0.0) if flat else 0.0
            correction: f64 = corrections[at]
            corrected[at] = max((corrected[at] - spared) * correction + spared, LEAST_SCORE)
    return corrected_buffer
