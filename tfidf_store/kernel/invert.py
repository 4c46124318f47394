"""From tokens in reading order to one segment: a vector for each document, a list for each token."""

from typing import Any

from tfidf_store.kernel import cython
from tfidf_store.kernel.buffers import lowest_bit, u32s, u64s, zeros
from tfidf_store.kernel.frequencies import UNSCORED_DF
from tfidf_store.kernel.positions import TOKEN_SHIFT, UNSCORED_BIT, next_position
from tfidf_store.kernel.rows import RowWriter
from tfidf_store.kernel.types import Array, i64, p_u32, p_u64, u32, u64
from tfidf_store.kernel.varints import Output
from tfidf_store.kernel.vectors import MOST_ENTRY_BYTES, VectorRows, write_entry

ONE = cython.declare(u64, 1)
MOST_PICKED = cython.declare(i64, 1024)
ITEMS_PER_CHUNK = cython.declare(i64, 250_000)


@cython.final
@cython.cclass
class Vectorizer:
    """Counts each document's tokens. Two levels of bits say which it has, and give them back in order."""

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


@cython.final
@cython.cclass
class Inverter:
    """Sorts a segment's occurrences by token, by counting. It takes a range of tokens at a time."""

    batches: list[Any]
    writer: RowWriter
    token_count: i64
    most_items: i64
    end_buffer: Array
    ends: p_u32
    """For a token beyond the range, its occurrences. For one within, where its items end so far."""
    item_buffer: Array
    items: p_u64
    token: i64
    range_stop: i64
    written: i64
    picked_buffers: tuple[Array, Array]
    picked_tokens: p_u32
    picked_items: p_u64

    def __init__(self, batches: list[Any], token_count: i64, row_bytes: i64, workspace: Array) -> None:
        """Each batch is a stream and its documents' ends. The workspace bounds the items sorted at once."""
        self.batches = batches
        self.writer = RowWriter(row_bytes)
        self.token_count = token_count
        self.end_buffer = zeros("I", token_count + 1)
        self.ends = u32s(self.end_buffer)
        self.item_buffer = workspace
        self.most_items = len(workspace)
        self.token = self.range_stop = 1
        self.picked_buffers = zeros("I", MOST_PICKED), zeros("Q", MOST_PICKED)
        self.picked_tokens = u32s(self.picked_buffers[0])
        self.picked_items = u64s(self.picked_buffers[1])
        for stream, _ in batches:
            self._count(u32s(stream), len(stream))

    def next_rows(self) -> list[Any] | None:
        """Return some more rows of postings, or None at the end."""
        if self.token >= self.token_count:
            return self.writer.take(True) or None
        if self.token == self.range_stop:
            self._sort_next_range()
        ends: p_u32 = self.ends
        self.writer.reserve(max(ends[self.token] - self.written, min(ITEMS_PER_CHUNK, self.most_items)))
        with cython.nogil:
            while self.token < self.range_stop and self.writer.has_room(ends[self.token] - self.written):
                if ends[self.token] > self.written:
                    self.writer.add(self.token, self.items, self.written, ends[self.token])
                self.written = ends[self.token]
                self.token += 1
        return self.writer.take(False)

    @cython.cfunc
    def _count(self, stream: p_u32, size: i64) -> None:
        ends: p_u32 = self.ends
        at: i64
        with cython.nogil:
            for at in range(size):
                ends[stream[at] >> TOKEN_SHIFT] += 1

    @cython.cfunc
    def _sort_next_range(self) -> None:
        ends: p_u32 = self.ends
        room: i64 = max(self.most_items, ends[self.token])
        total: i64 = 0
        while self.range_stop < self.token_count and total + ends[self.range_stop] <= room:
            count: u32 = ends[self.range_stop]
            ends[self.range_stop] = total
            total += count
            self.range_stop += 1
        if total > len(self.item_buffer):
            self.item_buffer = zeros("Q", total)
        self.items = u64s(self.item_buffer)
        self.written = 0
        first_doc: i64 = 0
        for stream, doc_ends in self.batches:
            self._scatter(u32s(stream), u32s(doc_ends), len(doc_ends), first_doc)
            first_doc += len(doc_ends)

    @cython.cfunc
    def _scatter(self, stream: p_u32, doc_ends: p_u32, doc_count: i64, first_doc: i64) -> None:
        """Occurrences in the range are first picked out, with no branch to mispredict, and then placed."""
        picked_tokens: p_u32 = self.picked_tokens
        picked_items: p_u64 = self.picked_items
        low: u32 = self.token
        high: u32 = self.range_stop
        picked: i64 = 0
        start: i64 = 0
        doc: i64
        at: i64
        with cython.nogil:
            for doc in range(doc_count):
                position: u64 = 0
                high_half: u64 = (first_doc + doc) << 32
                for at in range(start, doc_ends[doc]):
                    position = next_position(position, stream[at]) if at > start else 0
                    token: u32 = stream[at] >> TOKEN_SHIFT
                    picked_tokens[picked] = token
                    picked_items[picked] = high_half | position
                    picked += (low <= token) & (token < high)
                    if picked == MOST_PICKED:
                        self._place(picked)
                        picked = 0
                start = doc_ends[doc]
            self._place(picked)

    @cython.cfunc
    @cython.nogil
    def _place(self, count: i64) -> cython.void:
        ends: p_u32 = self.ends
        items: p_u64 = self.items
        picked_tokens: p_u32 = self.picked_tokens
        picked_items: p_u64 = self.picked_items
        at: i64
        for at in range(count):
            end: u32 = ends[picked_tokens[at]]
            ends[picked_tokens[at]] = end + 1
            items[end] = picked_items[at]
