"""From tokens in reading order to a posting list for each token."""

from typing import Any

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.buffers import u32s, u64s, zeros
from tfidf_store.kernel.base.types import Array, i64, p_u32, p_u64, u32, u64
from tfidf_store.kernel.postings.positions import TOKEN_SHIFT, next_position
from tfidf_store.kernel.postings.rows import RowWriter

ITEMS_PICKED_AHEAD = cython.declare(i64, 1024)
ITEMS_PER_CHUNK = cython.declare(i64, 250_000)
"""About how many occurrences are encoded before their rows are handed back."""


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
        self.picked_buffers = zeros("I", ITEMS_PICKED_AHEAD), zeros("Q", ITEMS_PICKED_AHEAD)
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
                    if picked == ITEMS_PICKED_AHEAD:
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
