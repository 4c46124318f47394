"""From tokens in reading order to a vector for each document."""

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.bits import ONE
from tfidf_store.kernel.base.buffers import lowest_bit, u32s, u64s, zeros
from tfidf_store.kernel.base.types import Array, i64, p_u32, p_u64, u32, u64
from tfidf_store.kernel.base.varints import Output
from tfidf_store.kernel.indexer.dfs import UNSCORED_DF
from tfidf_store.kernel.postings.forward_index import MOST_ENTRY_BYTES, VectorRows, write_entry
from tfidf_store.kernel.postings.positions import TOKEN_SHIFT, UNSCORED_BIT


@cython.final
@cython.cclass
class Vectorizer:
    """Counts each document's tokens, and reads the counts back in order of token without sorting.

    `bits` has a bit for each token that the document holds, and `summary` one for each word of `bits` in use.
    """

    rows = cython.declare(VectorRows, visibility="readonly")
    vector: Output
    count_buffer: Array
    bit_buffer: Array
    summary_buffer: Array
    counts: p_u32
    bits: p_u64
    summary: p_u64
    dfs: p_u32
    token_count: i64

    def __init__(self) -> None:
        self.vector = Output(0)
        self.count_buffer = zeros("I", 0)

    def start_segment(self, row_bytes: i64) -> None:
        self.rows = VectorRows(row_bytes)

    def add(self, stream: Array, ends: Array, dfs: Array) -> None:
        """Add documents' vectors to `rows`, and their tokens to `dfs`, which has one place for each token."""
        self.token_count = len(dfs)
        if self.token_count >= len(self.count_buffer):
            self._make_room(self.token_count + self.token_count // 4)
        items: p_u32 = u32s(stream)
        stops: p_u32 = u32s(ends)
        self.dfs = u32s(dfs)
        doc_count: i64 = len(ends)
        most_entries: i64 = min(len(stream), self.token_count)
        self.vector.size = 0
        self.vector.reserve(MOST_ENTRY_BYTES * most_entries)
        self.rows.joined.reserve(5 * min(len(stream), 2 * doc_count * most_entries) + 5 * doc_count)
        doc: i64
        with cython.nogil:
            for doc in range(doc_count):
                self._count(items, stops[doc - 1] if doc else 0, stops[doc])
                self._write()

    @cython.cfunc
    def _make_room(self, token_count: i64) -> None:
        self.count_buffer = zeros("I", token_count + 1)
        self.bit_buffer = zeros("Q", (token_count >> 6) + 1)
        self.summary_buffer = zeros("Q", (token_count >> 12) + 1)
        self.counts = u32s(self.count_buffer)
        self.bits = u64s(self.bit_buffer)
        self.summary = u64s(self.summary_buffer)

    @cython.cfunc
    @cython.nogil
    def _count(self, items: p_u32, start: i64, stop: i64) -> cython.void:
        counts: p_u32 = self.counts
        bits: p_u64 = self.bits
        summary: p_u64 = self.summary
        at: i64
        for at in range(start, stop):
            token: u32 = items[at] >> TOKEN_SHIFT
            if token:
                counts[token] += 1
                bits[token >> 6] |= ONE << (token & 63)
                summary[token >> 12] |= ONE << ((token >> 6) & 63)
                if items[at] & UNSCORED_BIT:
                    self.dfs[token] |= UNSCORED_DF

    @cython.cfunc
    @cython.nogil
    def _write(self) -> cython.void:
        summary: p_u64 = self.summary
        previous: u32 = 0
        group: i64
        self.vector.size = 0
        for group in range((self.token_count >> 12) + 1):
            words: u64 = summary[group]
            if not words:
                continue
            summary[group] = 0
            while words:
                word: i64 = 64 * group + lowest_bit(words)
                words &= words - 1
                held: u64 = self.bits[word]
                self.bits[word] = 0
                while held:
                    token: u32 = 64 * word + lowest_bit(held)
                    held &= held - 1
                    write_entry(self.vector, token - previous, self.counts[token])
                    self.counts[token] = 0
                    self.dfs[token] += 1
                    previous = token
        self.rows.add(self.vector.data, 0, self.vector.size)
