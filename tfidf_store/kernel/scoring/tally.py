"""Adds up many terms' weights one list at a time, which beats going through all the lists side by side."""

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.buffers import f64s, u32s, zeros
from tfidf_store.kernel.base.types import Array, bint, f64, i64, p_f64, p_u8, p_u32, u32
from tfidf_store.kernel.base.varints import unpack
from tfidf_store.kernel.postings.cursors import Cursor
from tfidf_store.kernel.postings.posting_list import END, PostingList
from tfidf_store.kernel.postings.unions import list_of_counts
from tfidf_store.kernel.scoring.formulas import TABULATED, Formula
from tfidf_store.kernel.scoring.weights import Weights


@cython.final
@cython.cclass
class Tally:
    """A sum for each document that a ranking's weights cover. A cosine's lacks the document's factor."""

    weights: Weights
    sum_buffer: Array
    sums: p_f64
    cursor: Cursor

    def __init__(self, weights: Weights) -> None:
        if not (weights.is_cosine or weights.is_bm25):
            raise ValueError("flat weights cover no range of documents")
        self.weights = weights
        self.sum_buffer = zeros("d", weights.doc_stop - weights.first_doc)
        self.sums = f64s(self.sum_buffer)
        self.cursor = Cursor()

    def add(self, postings: PostingList, factor: f64) -> None:
        self.weights.require_covering(postings, self.cursor)
        is_cosine: bint = self.weights.is_cosine
        block: i64
        for block in range(postings.block_count):
            self.cursor.enter(block)
            if is_cosine:
                self._add_tfs(factor)
            else:
                self._add_weights(factor)
        postings.require_sound()

    def finish(self) -> tuple[PostingList, Weights]:
        """Return the documents whose sum is above 0, and weights that give each its sum. Call it once."""
        sums: p_f64 = self.sums
        doc_count: i64 = len(self.sum_buffer)
        place: i64
        if self.weights.is_cosine:
            factors: p_f64 = self.weights.factors
            for place in range(doc_count):
                sums[place] *= factors[place]
        count_buffer = zeros("I", doc_count)
        counts: p_u32 = u32s(count_buffer)
        for place in range(doc_count):
            counts[place] = sums[place] > 0
        first_doc: i64 = self.weights.first_doc
        weights = Weights.cosine(Formula("binary", "none", 0), self.sum_buffer, first_doc, None)
        return list_of_counts(counts, first_doc, doc_count), weights

    @cython.cfunc
    @cython.nogil
    def _add_tfs(self, factor: f64) -> cython.void:
        sums: p_f64 = self.sums
        docs: p_u32 = self.cursor.docs
        tfs: p_f64 = self.weights.formula.tfs
        data: p_u8 = self.cursor.postings.packed.data
        first_doc: i64 = self.weights.first_doc
        width: u32 = self.cursor.count_width
        bit: i64 = self.cursor.counts_bit
        index: i64
        for index in range(self.cursor.size):
            count: u32 = unpack(data, bit, width) + 1
            tf: f64 = tfs[count] if count < TABULATED else self.weights.formula.tf_of(count)
            sums[docs[index] - first_doc] += factor * tf
            bit += width

    @cython.cfunc
    @cython.nogil
    def _add_weights(self, factor: f64) -> cython.void:
        sums: p_f64 = self.sums
        docs: p_u32 = self.cursor.docs
        weights: p_f64 = self.cursor.weights
        first_doc: i64 = self.weights.first_doc
        index: i64
        for index in range(self.weights.weigh_until(self.cursor, END)):
            sums[docs[index] - first_doc] += factor * weights[index]
