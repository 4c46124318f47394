"""What a count in a document adds to its score, before the term's own factor."""

from tfidf_store.errors import CorruptStoreError
from tfidf_store.kernel import cython
from tfidf_store.kernel.base.bits import ONE
from tfidf_store.kernel.base.buffers import f32s, f64s, u32s, zeros
from tfidf_store.kernel.base.types import Array, bint, f64, i64, p_f32, p_f64, p_u8, p_u32, u32
from tfidf_store.kernel.base.varints import unpack
from tfidf_store.kernel.postings.cursors import Cursor
from tfidf_store.kernel.postings.posting_list import END, PostingList
from tfidf_store.kernel.scoring.formulas import TABULATED, Formula
from tfidf_store.kernel.scoring.norms import ROUND_UP

MOST_KEPT_MAXIMA = 12
"""How many sets of block maxima a list remembers, each for one basis."""


@cython.final
@cython.cclass
class Weights:
    """The weights of a range of documents. `Weights()` is flat: every posting weighs 1."""

    is_cosine: bint
    is_bm25: bint
    first_doc: i64
    doc_stop: i64
    buffer: Array
    formula: Formula
    factors: p_f64
    lengths: p_u32
    constant: f64
    slope: f64
    least_slope: f64
    basis: object
    """Block maxima hold for all weights that have the same basis. None keeps them from being remembered."""

    def __init__(self) -> None:
        self.is_cosine = self.is_bm25 = False
        self.first_doc = 0
        self.doc_stop = END
        self.slope = self.least_slope = 0
        self.basis = "flat"

    @staticmethod
    def cosine(formula: Formula, factors: Array, first_doc: i64, basis: object) -> "Weights":
        """tf × the document's factor."""
        weights: Weights = Weights()
        weights._cover(factors, first_doc, basis)
        weights.is_cosine = True
        weights.formula = formula
        weights.factors = f64s(factors)
        return weights

    @staticmethod
    def bm25(
        k1: f64, b: f64, mean_length: f64, most_mean_length: f64, lengths: Array, first_doc: i64
    ) -> "Weights":
        """A weight rises with the mean length, so maxima measured for a higher one outlast writes."""
        weights: Weights = Weights()
        weights._cover(lengths, first_doc, f"{k1} {b} {most_mean_length}")
        weights.is_bm25 = True
        weights.lengths = u32s(lengths)
        weights.constant = k1 * (1 - b)
        weights.slope = k1 * b / mean_length
        weights.least_slope = k1 * b / most_mean_length
        return weights

    def weigh(self, count: u32, doc: i64) -> float:
        if not self.first_doc <= doc < self.doc_stop:
            raise IndexError(doc)
        return self.of(count, doc) if count else 0.0

    @cython.cfunc
    @cython.nogil
    def of(self, count: u32, doc: i64) -> f64:
        if self.is_cosine:
            return self.formula.tf_of(count) * self.factors[doc - self.first_doc]
        if self.is_bm25:
            return saturated(count, self.constant, self.slope, self.lengths[doc - self.first_doc])
        return 1.0

    @cython.cfunc
    @cython.nogil
    def weigh_until(self, cursor: Cursor, stop: u32) -> i64:
        """Set the cursor's weights from where it stands, and return the index at which a doc id is reached.

        The whole block is weighed at once, so that the waits for its documents' norms overlap.
        """
        if not cursor.is_weighed:
            self._weigh_range(cursor, cursor.index, cursor.size, self.slope)
            cursor.is_weighed = True
        return cursor.size if cursor.docs[cursor.size - 1] < stop else cursor.index_of(stop)

    @cython.cfunc
    def require_covering(self, postings: PostingList, cursor: Cursor) -> None:
        """Open the cursor, having checked that the list's documents have weights."""
        cursor.open(postings)
        if postings.doc_stop > self.doc_stop or (self.first_doc and cursor.seek(0) < self.first_doc):
            raise CorruptStoreError("a segment lies beyond the documents")

    @cython.cfunc
    def maxima_of(self, postings: PostingList, cursor: Cursor) -> Array:
        """Return the most that a posting weighs in each block, then 0 for the end, then the most of all."""
        maximum_buffer = postings.maxima.get(self.basis)
        if maximum_buffer is None:
            maximum_buffer = zeros("f", postings.block_count + 2)
            maxima: p_f32 = f32s(maximum_buffer)
            if postings.block_count > 16:
                with cython.nogil:
                    self._measure(cursor, maxima)
            else:
                self._measure(cursor, maxima)
            cursor.open(postings)
            if len(postings.maxima) >= MOST_KEPT_MAXIMA:
                postings.maxima.clear()
            if self.basis is not None:
                postings.maxima[self.basis] = maximum_buffer
        return maximum_buffer

    @cython.cfunc
    def _cover(self, buffer: Array, first_doc: i64, basis: object) -> None:
        self.buffer = buffer
        self.first_doc = first_doc
        self.doc_stop = first_doc + len(buffer)
        self.basis = basis

    @cython.cfunc
    @cython.nogil
    def _weigh_range(self, cursor: Cursor, start: i64, stop: i64, slope: f64) -> cython.void:
        """This is `of` for many postings. Its operands are in local names, so that they stay in registers."""
        data: p_u8 = cursor.postings.packed.data
        docs: p_u32 = cursor.docs
        weights: p_f64 = cursor.weights
        width: u32 = cursor.count_width
        bit: i64 = cursor.counts_bit + start * width
        first_doc: i64 = self.first_doc
        index: i64
        if self.is_bm25:
            lengths: p_u32 = self.lengths
            constant: f64 = self.constant
            for index in range(start, stop):
                weights[index] = saturated(
                    unpack(data, bit, width) + 1, constant, slope, lengths[docs[index] - first_doc]
                )
                bit += width
        elif self.is_cosine and ONE << width < TABULATED:
            tfs: p_f64 = self.formula.tfs
            factors: p_f64 = self.factors
            for index in range(start, stop):
                weights[index] = tfs[unpack(data, bit, width) + 1] * factors[docs[index] - first_doc]
                bit += width
        else:
            for index in range(start, stop):
                weights[index] = self.of(cursor.count_at(index), docs[index])

    @cython.cfunc
    @cython.nogil
    def _measure(self, cursor: Cursor, maxima: p_f32) -> cython.void:
        block_count: i64 = cursor.postings.block_count
        weights: p_f64 = cursor.weights
        overall: f64 = 0
        block: i64
        index: i64
        for block in range(block_count):
            cursor.enter(block)
            self._weigh_range(cursor, 0, cursor.size, self.least_slope)
            # Two running maxima halve the wait for each comparison.
            even: f64 = weights[cursor.size - 1]
            odd: f64 = 0
            for index in range(cursor.size >> 1):
                even = max(even, weights[2 * index])
                odd = max(odd, weights[2 * index + 1])
            maxima[block] = max(even, odd) * ROUND_UP
            overall = max(overall, maxima[block])
        maxima[block_count + 1] = overall


@cython.cfunc
@cython.nogil
def saturated(count: f64, constant: f64, slope: f64, length: f64) -> f64:
    """Return BM25's tf."""
    return count / (count + constant + slope * length)
