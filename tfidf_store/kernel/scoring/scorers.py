"""One term in a search: its postings, what they weigh, and the most that they can add in a window."""

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.bits import ONE
from tfidf_store.kernel.base.buffers import f32s
from tfidf_store.kernel.base.types import Array, bint, f64, i64, p_f32, p_f64, p_u32, p_u64, u32, u64
from tfidf_store.kernel.postings.cursors import Cursor
from tfidf_store.kernel.postings.posting_list import PostingList
from tfidf_store.kernel.scoring.weights import Weights

UNBOUNDED = cython.declare(f64, 1e100)
SPARSE_SPAN = cython.declare(u32, 8192)
"""A block that ends so many doc ids ahead is decoded at once, so that its empty windows can be skipped."""


@cython.final
@cython.cclass
class TermScorer:
    cursor: Cursor
    weights: Weights
    factor: f64
    is_required: bint
    lasts: p_u32
    has_maxima: bint
    maximum_buffer: Array
    maxima: p_f32
    block: i64
    """The block that the window starts in. The cursor follows only when it has to."""
    upper_bound: f64
    """The most that this term adds to any document."""
    cumulative_bound: f64
    """The most that this term and the commoner ones add to any document."""
    remaining_bound: f64
    """The most that the commoner terms add to a document in the window."""

    def __init__(self) -> None:
        self.cursor = Cursor()

    @cython.cfunc
    def open(self, postings: PostingList, weights: Weights, factor: f64, is_required: bint) -> None:
        weights.require_covering(postings, self.cursor)
        self.weights = weights
        self.factor = factor
        self.is_required = is_required
        self.lasts = postings.lasts
        self.block = 0
        self.has_maxima = False
        self.upper_bound = UNBOUNDED if factor else 0.0

    @cython.cfunc
    @cython.nogil
    def rewind(self) -> cython.void:
        self.block = 0
        self.cursor.block = -1

    @cython.cfunc
    def use_maxima(self) -> None:
        """Bound the term by its block maxima. The first search that needs them measures them."""
        self.maximum_buffer = self.weights.maxima_of(self.cursor.postings, self.cursor)
        self.maxima = f32s(self.maximum_buffer)
        self.has_maxima = True
        self.upper_bound = self.factor * self.maxima[self.cursor.postings.block_count + 1]

    @cython.cfunc
    @cython.nogil
    def first_from(self, start: u32) -> u32:
        """Return a lower bound on the term's first doc id from `start` on, mostly without decoding."""
        block: i64 = self.block
        while self.lasts[block] < start:
            block += 1
        self.block = block
        if block <= self.cursor.block:
            doc: u32 = self.cursor.docs[self.cursor.index]
            return doc if doc >= start else self.cursor.seek(start)
        return self.cursor.seek(start) if self.lasts[block] - start > SPARSE_SPAN else start

    @cython.cfunc
    @cython.nogil
    def window_bound(self, start: u32, stop: u32) -> f64:
        """Return the most that the term adds to a document in a window."""
        if self.first_from(start) >= stop:
            return 0.0
        block: i64 = self.block
        most: f64 = self._block_bound(block)
        while self.lasts[block] < stop - 1:
            block += 1
            most = max(most, self._block_bound(block))
        return most

    @cython.cfunc
    @cython.nogil
    def accumulate(self, start: u32, stop: u32, sums: p_f64, marks: p_u64) -> cython.void:
        """Add the term's weights to a window's sums, and mark the documents."""
        docs: p_u32 = self.cursor.docs
        weights: p_f64 = self.cursor.weights
        factor: f64 = self.factor
        index: i64
        doc: u32 = self.cursor.seek(start)
        while doc < stop:
            end: i64 = self.weights.weigh_until(self.cursor, stop)
            for index in range(self.cursor.index, end):
                place: u64 = docs[index] - start
                sums[place] += factor * weights[index]
                marks[place >> 6] |= ONE << (place & 63)
            if end < self.cursor.size:
                self.cursor.index = end
            else:
                self.cursor.enter(self.cursor.block + 1)
            doc = docs[self.cursor.index]

    @cython.cfunc
    @cython.nogil
    def nominate(self, start: u32, stop: u32, threshold: f64, candidates: p_u32, scores: p_f64) -> i64:
        """List the term's documents in a window that may beat the threshold, and return how many."""
        docs: p_u32 = self.cursor.docs
        factor: f64 = self.factor
        weights: p_f64 = self.cursor.weights
        remaining_bound: f64 = self.remaining_bound
        count: i64 = 0
        index: i64
        block: i64 = self.block
        while start < stop:
            if self._block_bound(block) + remaining_bound > threshold:
                if self.cursor.seek(start) >= stop:
                    break
                end: i64 = self.weights.weigh_until(self.cursor, stop)
                for index in range(self.cursor.index, end):
                    score: f64 = factor * weights[index]
                    candidates[count] = docs[index]
                    scores[count] = score
                    count += score + remaining_bound > threshold
                self.cursor.index = min(end, self.cursor.size - 1)
            start = self.lasts[block] + 1
            block += 1
        return count

    @cython.cfunc
    @cython.nogil
    def refine(self, count: i64, threshold: f64, candidates: p_u32, scores: p_f64) -> i64:
        """Add the term's weight to each candidate, keep those that may still win, and return how many."""
        remaining_bound: f64 = self.remaining_bound
        factor: f64 = self.factor
        is_optional: bint = not self.is_required
        block: i64 = self.block
        kept: i64 = 0
        i: i64 = 0
        while i < count:
            while self.lasts[block] < candidates[i]:
                block += 1
            if block > self.cursor.block:
                if scores[i] + self._block_bound(block) + remaining_bound <= threshold:
                    i += 1
                    continue
                self.cursor.enter(block)
            last: u32 = self.lasts[self.cursor.block]
            while i < count and candidates[i] <= last:  # No branch here depends on whether the term is held.
                doc: u32 = candidates[i]
                index: i64 = self.cursor.index_of(doc)
                is_held: bint = self.cursor.docs[index] == doc
                score: f64 = scores[i] + is_held * factor * self.weights.of(self.cursor.count_at(index), doc)
                candidates[kept] = doc
                scores[kept] = score
                kept += (score + remaining_bound > threshold) & (is_held | is_optional)
                i += 1
        return kept

    @cython.cfunc
    @cython.nogil
    def _block_bound(self, block: i64) -> f64:
        return self.factor * self.maxima[block] if self.has_maxima else self.upper_bound
