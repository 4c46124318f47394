"""Unions and differences of posting lists, at a cost in proportion to the lists and not to the store."""

from collections.abc import Iterable
from typing import Any

from tfidf_store.errors import CorruptStoreError
from tfidf_store.kernel import cython
from tfidf_store.kernel.base.bits import LOW_HALF
from tfidf_store.kernel.base.buffers import u32s, u64s, zeros
from tfidf_store.kernel.base.types import Array, bint, i64, p_u32, p_u64, u32, u64
from tfidf_store.kernel.base.varints import Output
from tfidf_store.kernel.postings.codec import ListEncoder, most_list_bytes
from tfidf_store.kernel.postings.cursors import Cursor
from tfidf_store.kernel.postings.derived_lists import counts_at, decode_list, list_of
from tfidf_store.kernel.postings.posting_list import END, PostingList, list_of_items

DOCS_PER_MERGED_POSTING = cython.declare(i64, 4)
DOCS_PER_ENCODING = cython.declare(i64, 8192)
"""So many counts are encoded at a time, in memory that stays in the processor's cache."""


@cython.final
@cython.cclass
class ListUnion:
    """The documents of lists that are taken one by one, each with the highest or the sum of its counts."""

    adds_counts: bint

    runs: list[Any]
    """Arrays of doc id << 32 | count. Each is over twice as long as the next, so few merges touch an item."""

    doc_count: i64
    merged_count: i64
    count_buffer: Array
    """A count for each doc id. It takes the postings once so many have been merged that it costs less."""
    counts: p_u32
    cursor: Cursor

    def __init__(self, doc_count: i64, adds_counts: bint = False) -> None:
        self.adds_counts = adds_counts
        self.runs = []
        self.doc_count = doc_count
        self.merged_count = 0
        self.count_buffer = zeros("I", 0)
        self.cursor = Cursor()

    @cython.ccall
    def add(self, postings: PostingList) -> None:
        if postings.doc_stop > self.doc_count:
            raise CorruptStoreError("a segment lies beyond the documents")
        if DOCS_PER_MERGED_POSTING * (self.merged_count + postings.size) > self.doc_count:
            self._raise_counts(postings)
            return
        self.merged_count += postings.size
        run = _items_in(postings)
        while self.runs and len(self.runs[len(self.runs) - 1]) <= 2 * len(run):
            run = _merged_runs(self.runs.pop(), run, self.adds_counts)
            self.merged_count += len(run)
        self.runs.append(run)

    def add_all(self, lists: Iterable[tuple[int, PostingList]]) -> None:
        """Add lists that each come with their token."""
        for _, postings in lists:
            self.add(postings)

    def as_list(self) -> PostingList:
        run = self.runs.pop() if self.runs else zeros("Q", 0)
        while self.runs:
            run = _merged_runs(self.runs.pop(), run, self.adds_counts)
        if not self.count_buffer:
            return list_of_items(run, len(run), False)
        counts: p_u32 = self.counts
        items: p_u64 = u64s(run)
        i: i64
        for i in range(len(run)):
            counts[items[i] >> 32] = _combined(counts[items[i] >> 32], items[i] & LOW_HALF, self.adds_counts)
        return list_of_counts(counts, 0, self.doc_count)

    @cython.cfunc
    def _raise_counts(self, postings: PostingList) -> None:
        if not self.count_buffer:
            self.count_buffer = zeros("I", self.doc_count)
            self.counts = u32s(self.count_buffer)
            self.merged_count = self.doc_count
        counts: p_u32 = self.counts
        cursor: Cursor = self.cursor
        docs: p_u32 = cursor.docs
        adds_counts: bint = self.adds_counts
        cursor.open(postings)
        block: i64
        index: i64
        for block in range(postings.block_count):
            cursor.enter(block)
            for index in range(cursor.size):
                doc: u32 = docs[index]
                counts[doc] = _combined(counts[doc], cursor.count_at(index), adds_counts)
        postings.require_sound()


def subtracted(postings: PostingList, other: PostingList, times: i64) -> PostingList:
    """Return a list with another's counts taken off so many times, less the documents that have none left."""
    doc_buffer, count_buffer = decode_list(postings)
    other_buffer = counts_at(other, doc_buffer)
    counts: p_u32 = u32s(count_buffer)
    others: p_u32 = u32s(other_buffer)
    i: i64
    for i in range(len(doc_buffer)):
        left: i64 = counts[i] - times * others[i]
        counts[i] = max(left, 0)
    return list_of(doc_buffer, count_buffer)


@cython.cfunc
@cython.inline
def _combined(first: u64, second: u64, adds_counts: bint) -> u64:
    return min(first + second, END) if adds_counts else max(first, second)


@cython.cfunc
def _items_in(postings: PostingList) -> Array:
    doc_buffer, count_buffer = decode_list(postings)
    docs: p_u32 = u32s(doc_buffer)
    counts: p_u32 = u32s(count_buffer)
    run = zeros("Q", len(doc_buffer))
    items: p_u64 = u64s(run)
    i: i64
    for i in range(len(doc_buffer)):
        items[i] = cython.cast(u64, docs[i]) << 32 | counts[i]
    return run


@cython.cfunc
def list_of_counts(counts: p_u32, first_doc: i64, doc_count: i64) -> PostingList:
    """Return the documents whose count is not 0. Each stretch is appended as a segment's list would be."""
    item_buffer = zeros("Q", min(doc_count, DOCS_PER_ENCODING))
    items: p_u64 = u64s(item_buffer)
    encoder: ListEncoder = ListEncoder(False)
    encoded: Output = Output(most_list_bytes(len(item_buffer)))
    no_positions: Output = Output(0)
    made: PostingList = PostingList()
    start: i64 = 0
    doc: i64
    while start < doc_count:
        stop: i64 = min(start + DOCS_PER_ENCODING, doc_count)
        size: i64 = 0
        for doc in range(start, stop):
            items[size] = cython.cast(u64, doc - start) << 32 | counts[doc]
            size += counts[doc] != 0
        if size:
            encoded.size = 0
            encoder.encode(items, 0, size, encoded, no_positions)
            first: i64 = first_doc + start
            made.append(encoded.data, 0, encoded.size, first, first + (items[size - 1] >> 32) + 1)
        start = stop
    return made


@cython.cfunc
def _merged_runs(left_run: Array, right_run: Array, adds_counts: bint) -> Array:
    left_size: i64 = len(left_run)
    right_size: i64 = len(right_run)
    run = zeros("Q", left_size + right_size)
    left: p_u64 = u64s(left_run)
    right: p_u64 = u64s(right_run)
    items: p_u64 = u64s(run)
    i: i64 = 0
    j: i64 = 0
    size: i64 = 0
    while i < left_size and j < right_size:  # No branch here depends on which side comes first.
        first: u64 = left[i]
        second: u64 = right[j]
        takes_left: bint = first >> 32 <= second >> 32
        takes_right: bint = second >> 32 <= first >> 32
        count: u64 = _combined(
            (first & LOW_HALF) * takes_left, (second & LOW_HALF) * takes_right, adds_counts
        )
        items[size] = min(first, second) >> 32 << 32 | count
        i += takes_left
        j += takes_right
        size += 1
    run[size:] = left_run[i:] if i < left_size else right_run[j:]
    return run
